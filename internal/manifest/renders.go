package manifest

import (
	"crypto/sha256"
	"sync"

	"k8s.io/utils/lru"
)

const (
	rememberedBytes = 8 << 20
	// documentBytes is about what an entry takes beside its JSON.
	documentBytes = 256
)

// Renders parses what templates gave. Most of a template's documents come out as they
// went in, the same for every cluster, and those it parses once. It is safe for concurrent use.
type Renders struct {
	mu    sync.Mutex
	known *lru.Cache
	size  int
}

// parsedSection has lines that count from the start of its section.
type parsedSection struct {
	documents []Document
	// cost is what it takes of a text's budget, and size of the memory.
	cost, size int
}

// NewRenders returns Renders that know nothing yet.
func NewRenders() *Renders {
	r := &Renders{}
	r.known = lru.NewWithEvictionFunc(0, func(_ lru.Key, value any) { r.size -= value.(*parsedSection).size })
	return r
}

// Parse gives what the function Parse does for text, which was rendered from template. The JSON must not be changed.
func (r *Renders) Parse(text, template []byte) (documents []Document, err error) {
	if text, err = ToUTF8(text); err != nil {
		return nil, err
	}
	convert := converter{budget: MaxBytes}
	literal := sync.OnceValue(func() map[string]bool { return sectionsOf(template) })
	for _, s := range split(text) {
		key := sha256.Sum256(s.text)
		known, _ := r.known.Get(key)
		parsed, found := known.(*parsedSection)
		if found && parsed.cost < convert.budget {
			convert.budget -= parsed.cost
		} else if parsed, err = s.parse(&convert); err != nil {
			return nil, err
		} else if literal()[string(s.text)] {
			r.remember(key, parsed)
		}
		for _, d := range parsed.documents {
			d.Line += s.first
			documents = append(documents, d)
		}
	}
	return documents, nil
}

func sectionsOf(text []byte) map[string]bool {
	texts := map[string]bool{}
	for _, s := range split(text) {
		texts[string(s.text)] = true
	}
	return texts
}

func (s section) parse(convert *converter) (*parsedSection, error) {
	parsed := &parsedSection{cost: convert.budget, size: documentBytes}
	err := s.eachValue(convert, func(value any, at position) error {
		return visitObjects(value, at, func(d Document, _ position) {
			d.Line -= s.first
			parsed.documents, parsed.size = append(parsed.documents, d), parsed.size+cap(d.JSON)+documentBytes
		})
	})
	parsed.cost -= convert.budget
	return parsed, err
}

func (r *Renders) remember(key [sha256.Size]byte, parsed *parsedSection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.known.Get(key); known || parsed.size > rememberedBytes/4 {
		return
	}
	r.known.Add(key, parsed)
	for r.size += parsed.size; r.size > rememberedBytes; {
		r.known.RemoveOldest()
	}
}
