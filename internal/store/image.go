package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/store/layout"
	"mugen/internal/sys/picture"
)

// imageStemBytes is how much of its SHA-256 names an image.
const imageStemBytes = 8

var imageMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\[image docs/images/([0-9a-f]{16}\.(?:png|jpeg|gif|webp))\]$`)
})

// AddImage stores a picture and returns its name, which its content decides.
func (s *Store) AddImage(data []byte) (name string, err error) {
	mediaType, err := picture.Check(data)
	if err != nil {
		return "", err
	}
	name = imageStem(data) + "." + strings.TrimPrefix(mediaType, "image/")
	if err := s.writeBytes(layout.Images+"/"+name, data); err != nil {
		return "", fmt.Errorf("cannot store the image: %w", err)
	}
	return name, nil
}

func imageStem(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:imageStemBytes])
}

// Image returns a stored picture, shrunk for the model.
func (s *Store) Image(name string) (chat.Image, error) {
	if err := CheckImageName(name); err != nil {
		return chat.Image{}, err
	}
	path := s.imagePath(name)
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > picture.MaxBytes) {
		return chat.Image{}, fmt.Errorf("%s is not an image of at most %d MB", path, picture.MaxBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return chat.Image{}, fmt.Errorf("cannot read the image: %w", err)
	}
	defer file.Close()
	return picture.Read(file)
}

func (s *Store) imagePath(name string) string { return s.Path(layout.Images + "/" + name) }

// CheckImageName says why a message cannot be logged with an image of that name.
func CheckImageName(name string) error {
	if name == "" || name[0] == '.' || strings.ContainsAny(name, "/\x00\n") || name != clean(name) {
		return fmt.Errorf("%q is not the name of a stored image", name)
	}
	return nil
}

// withMarkedImages reads the original mugen's spelling of images, a marker line
// in the text. Markers that end the text leave it, since Shown puts them back.
func withMarkedImages(m chat.Message) chat.Message {
	if len(m.Images) > 0 || !strings.Contains(m.Text, "[image docs/images/") {
		return m
	}
	for _, match := range imageMarker().FindAllStringSubmatch(m.Text, imagesPerPage) {
		m.Images = append(m.Images, match[1])
	}
	for _, name := range slices.Backward(m.Images) {
		m.Text = strings.TrimSuffix(m.Text, "\n"+chat.ImageMarker(name))
	}
	return m
}
