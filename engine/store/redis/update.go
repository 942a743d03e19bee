package redis

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/celgate/celgate/engine/store"
)

// stamped is what Redis holds for a key: a random stamp that names the write, then the value.
type stamped []byte

const stampSize = 12 // swapScript reads as many

func stamp(value []byte) stamped {
	if len(value) == 0 {
		return nil
	}
	s := make(stamped, stampSize, stampSize+len(value))
	_, _ = rand.Read(s) // it never fails
	return append(s, value...)
}

func (s stamped) stamp() []byte { return s[:min(len(s), stampSize)] }

func (s stamped) value() []byte {
	switch {
	case len(s) == 0:
		return nil
	case len(s) <= stampSize: // damaged, and it must not pass for a clean slate
		return s
	}
	return s[stampSize:]
}

// swapScript writes a value if the stamp is still the one that was read, and
// returns nothing. Otherwise it returns the writer's ticket and the current value.
//
// A ticket is the time of a writer's first loss. The oldest loser claims the key,
// and others stand back until it has written, so a distant or slow gate cannot
// starve. A claim only orders writers: safety rests on the stamp.
const swapScript = `
local key, claimKey = KEYS[1], KEYS[2]
local stamp, value, ttl, ticket, claimFor = unpack(ARGV)
local claim = redis.call('GET', claimKey)
local first = not claim or ticket ~= '' and tonumber(ticket) <= tonumber(claim)
if first and redis.call('GETRANGE', key, 0, 11) == stamp then
  if value == '' then
    redis.call('DEL', key)
  elseif redis.call('PTTL', key) > tonumber(ttl) then
    redis.call('SET', key, value, 'KEEPTTL')
  else
    redis.call('SET', key, value, 'PX', ttl)
  end
  if claim then redis.call('DEL', claimKey) end
  return {}
end
if ticket == '' then
  local now = redis.call('TIME')
  ticket = now[1] .. string.format('%06d', now[2])
end
if first then redis.call('SET', claimKey, ticket, 'PX', claimFor) end
return {ticket, redis.call('GET', key) or '', first and 'claimed' or 'wait'}
`

const (
	// A claim lasts for this long more than twice its holder's last attempt, in case the holder dies.
	claimMargin = 100 * time.Millisecond
	maxPause    = 8 * time.Millisecond
)

// Update implements [store.Store]. It takes two round trips, and one more each
// time that another gate writes the key first.
func (s *Store) Update(ctx context.Context, key string, ttl time.Duration, change func(old []byte) ([]byte, error)) error {
	leave, err := s.queues.enter(ctx, key)
	if err != nil {
		return err
	}
	defer leave()

	began := time.Now()
	current, err := s.read(ctx, key)
	if err != nil {
		return err
	}
	keys := []string{s.valueKey(key), s.claimKey(key)}
	ticket, claimed, pause := "", false, maxPause/32
	for {
		value, err := change(current.value())
		if err == nil && len(value) > store.MaxValueSize {
			err = store.ErrTooLarge
		}
		if err != nil {
			if claimed { // if this fails, the claim expires
				_ = s.send(ctx, func(ctx context.Context) error { return s.client.Del(ctx, s.claimKey(key)).Err() })
			}
			return err
		}
		claimFor := min(claimMargin+2*time.Since(began), s.timeout)
		began = time.Now()
		var lost []string
		err = s.send(ctx, func(ctx context.Context) (err error) {
			lost, err = s.swap.Run(ctx, s.client, keys,
				current.stamp(), []byte(stamp(value)), milliseconds(ttl), ticket, milliseconds(claimFor)).StringSlice()
			return err
		})
		if err != nil || len(lost) == 0 {
			return err
		}
		ticket, current, claimed = lost[0], stamped(lost[1]), lost[2] == "claimed"
		if !claimed {
			time.Sleep(pause)
			pause = min(2*pause, maxPause)
		}
	}
}

// milliseconds is never too few, and never zero, which Redis refuses.
func milliseconds(d time.Duration) int64 { return max(d.Milliseconds(), 0) + 1 }
