package redis

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	defaultPrefix  = "celgate:"
	defaultTimeout = "1s"
)

// config is what the store itself needs of its URL.
type config struct {
	address, password, prefix string
	timeout                   time.Duration
}

func parseURL(text string) (config, *goredis.Options, error) {
	// The errors of net/url quote the password. So would later ones, if a character in it ended the host early.
	u, err := url.Parse(text)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return config{}, nil, errors.New("it is malformed; write redis://:PASSWORD@HOST:PORT/0, with the password percent-encoded")
	}
	if u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" {
		return config{}, nil, errors.New("it must start with redis:// or rediss:// and name a host")
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return config{}, nil, errors.New("its query is malformed")
	}
	c := config{prefix: cmp.Or(query.Get("prefix"), defaultPrefix)}
	if c.timeout, err = time.ParseDuration(cmp.Or(query.Get("timeout"), defaultTimeout)); err != nil || c.timeout <= 0 {
		return config{}, nil, errors.New("timeout must be a time such as 500ms")
	}
	for _, name := range []string{"max_retries", "dialer_retries", "dial_timeout", "read_timeout", "write_timeout", "pool_timeout"} {
		if query.Has(name) {
			return config{}, nil, errors.New(name + " cannot be set: the store never retries, and timeout bounds every wait")
		}
	}
	query.Del("prefix")
	query.Del("timeout")
	u.RawQuery = query.Encode()
	options, err := goredis.ParseURL(u.String())
	if err != nil {
		return config{}, nil, errors.New(strings.TrimPrefix(err.Error(), "redis: "))
	}
	c.address, c.password = options.Addr, options.Password

	options.MaxRetries = -1 // a write whose reply was lost may have been applied
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = c.timeout, c.timeout, c.timeout
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return c, options, nil
}
