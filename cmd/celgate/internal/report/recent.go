package report

// recent is a map that forgets the keys that were used longest ago. It holds from one to two times its size.
type recent[K comparable, V any] struct {
	size         int
	newer, older map[K]V
}

func (r *recent[K, V]) get(key K) (V, bool) {
	value, found := r.newer[key]
	if !found {
		if value, found = r.older[key]; found {
			r.put(key, value)
		}
	}
	return value, found
}

func (r *recent[K, V]) put(key K, value V) {
	if r.newer == nil || len(r.newer) >= r.size {
		r.older, r.newer = r.newer, map[K]V{}
	}
	r.newer[key] = value
}
