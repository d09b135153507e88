package bigchat

import "math/rand/v2"

// A Writer makes up prose in which words are as unevenly common as in a language.
type Writer struct {
	rand  *rand.Rand
	words []string // to draw from evenly: each is there as often as it is common
	text  []byte
}

// NewWriter returns a writer whose prose the seed decides.
func NewWriter(seed uint64) *Writer {
	w := &Writer{rand: rand.New(rand.NewPCG(seed, 2)), words: make([]string, 1<<18)}
	zipf := rand.NewZipf(w.rand, 1.07, 2, vocabulary-1)
	for i := range w.words {
		w.words[i] = Word(int(zipf.Uint64()))
	}
	return w
}

// Prose returns lines of words, a little over size bytes of them.
func (w *Writer) Prose(size int) string {
	w.text = w.text[:0]
	for {
		draw := w.rand.Uint64()
		w.text = append(w.text, w.words[draw%uint64(len(w.words))]...)
		switch {
		case len(w.text) >= size:
			return string(w.text)
		case draw>>60 == 0:
			w.text = append(w.text, ".\n"...)
		default:
			w.text = append(w.text, ' ')
		}
	}
}
