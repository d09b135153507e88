package tool

import (
	"crypto/rand"
	"fmt"
	"sync"

	"mugen/internal/chat"
)

// stepImages is how many images fit in one request, and in bounded memory.
const stepImages = 20

// A Step follows the calls of a conversation's latest response, whose results go
// back to the model together. It is safe for concurrent use.
type Step struct {
	mu     sync.Mutex
	id     string
	images int
}

// Begin says that another response has begun.
func (s *Step) Begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id, s.images = rand.Text(), 0
}

// ID returns the value for Call.Step.
func (s *Step) ID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.id
}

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
