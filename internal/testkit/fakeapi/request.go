package fakeapi

import (
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Kind is what a request is for, as far as its words tell.
type Kind string

// The kinds of request.
const (
	Turn      Kind = "turn" // and any request that is none of the others
	Agent     Kind = "agent"
	GoalCheck Kind = "goal"
	Summary   Kind = "summary"
	WebSearch Kind = "search" // the one that Claude Code makes for its WebSearch tool
)

// A Request is a request as it arrived.
type Request struct {
	Kind    Kind
	Body    string
	Header  http.Header
	Arrived time.Time
	Input   Usage // its prompt, as the cache found it

	Model, Effort string
	Fast          bool
	System        string
	Tools         []string
	Messages      []Message

	root      gjson.Result
	blocks    []*Block // tools, system and messages, in the cache's order
	stream    bool
	afterward uint64 // the binding of a thinking block in the response
}

// A Message is one of a request's messages.
type Message struct {
	Role   string
	Blocks []*Block
}

// A Block is a tool's definition, or a block of the system prompt or a message.
type Block struct {
	Type string
	Text string        // of a text, a thinking block or a tool result
	TTL  time.Duration // of its cache mark; 0 if it has none

	json    gjson.Result
	prefix  uint64 // identifies the prompt up to and with this block
	binding uint64 // identifies all before this block's message, thinking left out
	tokens  int    // of that prompt
}

// Opening returns the text of the first message.
func (r *Request) Opening() string { return r.Messages[0].Text() }

// Text returns the text of a message, tool results included.
func (m Message) Text() string {
	var b strings.Builder
	for _, block := range m.Blocks {
		b.WriteString(block.Text)
	}
	return b.String()
}

// LastText returns the last text block of the first message.
func (r *Request) LastText() string {
	for _, b := range slices.Backward(r.Messages[0].Blocks) {
		if b.Type == "text" {
			return b.Text
		}
	}
	return ""
}

// Step returns how many responses the conversation has had.
func (r *Request) Step() (n int) {
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// News returns the text that has come since the last response.
func (r *Request) News() (text string) {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			break
		}
		text = m.Text() + text
	}
	return text
}

func parse(body string, header http.Header) *Request {
	r := &Request{Body: body, Header: header, root: gjson.Parse(body)}
	fields := r.root.Map()
	r.Model, r.Effort, r.stream = fields["model"].Str, fields["output_config"].Get("effort").Str, fields["stream"].Bool()
	r.Fast = fields["speed"].Str == "fast"
	c := chain{prefix: hash(0, r.Model)}
	for _, t := range fields["tools"].Array() {
		r.Tools = append(r.Tools, t.Get("name").Str)
		r.blocks = append(r.blocks, c.add("tools", t))
	}
	c.prefix = hash(c.prefix, fields["speed"].Str)
	for _, b := range blocksIn(fields["system"]) {
		if !strings.HasPrefix(b.Get("text").Str, "x-anthropic-billing-header:") {
			r.blocks = append(r.blocks, c.add("system", b))
			r.System += r.blocks[len(r.blocks)-1].Text
		}
	}
	c.prefix = hash(c.prefix, r.Effort)
	for _, m := range fields["messages"].Array() {
		parts := m.Map()
		message, binding := Message{Role: parts["role"].Str}, c.binding
		for _, b := range blocksIn(parts["content"]) {
			block := c.add(message.Role, b)
			block.binding, message.Blocks = binding, append(message.Blocks, block)
		}
		r.Messages, r.blocks = append(r.Messages, message), append(r.blocks, message.Blocks...)
	}
	r.afterward = c.binding
	r.Kind = r.kind()
	return r
}

// blocksIn reads content that is a list of blocks, or a string for one text.
func blocksIn(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

func (r *Request) kind() Kind {
	if len(r.Messages) == 0 {
		return Turn
	}
	opensWith := func(prefix string) bool {
		return slices.ContainsFunc(r.Messages[0].Blocks, func(b *Block) bool { return strings.HasPrefix(b.Text, prefix) })
	}
	switch {
	case opensWith("Compaction:"):
		return Summary
	case opensWith("Goal check:"):
		return GoalCheck
	case strings.Contains(r.System, "You are a subagent of mugen"):
		return Agent
	case slices.Equal(r.Tools, []string{"web_search"}) && !opensWith("<chat>"):
		return WebSearch
	}
	return Turn
}

// A chain hashes a prompt block by block.
type chain struct {
	prefix, binding uint64
	tokens          int
}

const imageTokens = 1500

var seed = maphash.MakeSeed()

func hash(before uint64, text string) uint64 {
	return maphash.Comparable(seed, [2]uint64{before, maphash.String(seed, text)})
}

func tokens(bytes int) int { return (bytes + 3) / 4 }

func (c *chain) add(role string, json gjson.Result) *Block {
	b := &Block{json: json}
	var sum uint64 // so that the order of keys does not count
	size := 0
	json.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "cache_control":
			b.TTL = ttlOf(value)
			return true
		case "type":
			b.Type = value.Str
		case "text", "thinking":
			b.Text = value.Str
			size += len(b.Text)
		case "content":
			for _, inner := range blocksIn(value) {
				b.Text += inner.Get("text").Str
			}
			sum, size = sum+hash(0, b.Text), size+len(b.Text)
			return true
		case "source":
			size += 4 * imageTokens
		default:
			size += len(value.Raw)
		}
		sum += hash(hash(0, key.Str), value.String())
		return true
	})
	c.prefix, c.tokens = hash(c.prefix+sum, role), c.tokens+tokens(size)
	if b.Type != "thinking" {
		c.binding = hash(c.binding+sum, role)
	}
	b.prefix, b.tokens = c.prefix, c.tokens
	return b
}

func ttlOf(mark gjson.Result) time.Duration {
	switch {
	case !mark.IsObject():
		return 0
	case mark.Get("ttl").Str == "1h":
		return time.Hour
	}
	return 5 * time.Minute
}
