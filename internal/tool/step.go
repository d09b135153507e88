package tool

import (
	"crypto/rand"
	"fmt"
	"sync"

	"mugen/internal/chat"
)

// stepImages is how many images fit in one request, and in bounded memory.
const stepImages = 20

// A Step is the calls of one response of the model's, whose results go back
// together. It is safe for concurrent use.
type Step struct {
	ID string // for Call.Step

	mu     sync.Mutex
	images int
}

// NewStep returns a step that has no results yet.
func NewStep() *Step { return &Step{ID: rand.Text()} }

// Admit counts a result's images, or leaves them out if the step has no room.
func (s *Step) Admit(result Result) Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.images+len(result.Images) <= stepImages {
		s.images += len(result.Images)
		return result
	}
	result.Text += fmt.Sprintf("\n[%s left out: one step shows at most %d. Ask again in the next step.]",
		chat.Counted(len(result.Images), "image"), stepImages)
	result.Images = nil
	return result
}
