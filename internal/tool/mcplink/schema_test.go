package mcplink

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK's server refuses to send most of these, so they go in by the side door.
var schemas = []struct {
	given, want string
	described   bool // the description must tell what the schema cannot
}{
	{`null`, `{"type":"object"}`, false},
	{`{"type":"string","properties":[]}`, `{"type":"object"}`, false},
	{
		`{"$schema":"draft-07","properties":{"type":{"type":["string","null","null"],"nullable":true,"minLength":1}},"required":["type","type",1]}`,
		`{"properties":{"type":{"minLength":1,"type":["string","null"]}},"required":["type"],"type":"object"}`, false,
	},
	{
		`{"properties":{"a":{"type":"int","required":true,"exclusiveMinimum":true,"items":[{}],"pattern":"(","enum":[],"maxItems":-1},"b":7}}`,
		`{"properties":{"a":{},"b":{}},"type":"object"}`, false,
	},
	{
		`{"$defs":{"d":{"type":"string"}},"properties":{"a":{"$ref":"#/$defs/d"},"b":{"$ref":"#/$defs/gone"},"c":{"$ref":"other.json"}}}`,
		`{"$defs":{"d":{"type":"string"}},"properties":{"a":{"$ref":"#/$defs/d"},"b":{},"c":{}},"type":"object"}`, false,
	},
	{`{"anyOf":[{"required":["a"]}]}`, `{"type":"object"}`, true},
	{`{"properties":{"$filter":{},"top":{}},"required":["$filter"],"additionalProperties":false}`, `{"properties":{"top":{}},"type":"object"}`, true},
	{`{"description":"` + strings.Repeat("x", 30<<10) + `"}`, `{"type":"object"}`, true},
}

func offerOf(schema string) (offer, error) {
	listed := mcp.Tool{Name: "t"}
	err := json.Unmarshal([]byte(schema), &listed.InputSchema)
	return makeOffer(&listed), err
}

func TestSchemasAreMadeValid(t *testing.T) {
	for _, c := range schemas {
		o, err := offerOf(c.given)
		if err != nil || string(o.spec.Schema) != c.want || strings.Contains(o.spec.Description, "this schema") != c.described {
			t.Errorf("%.200s\ngave %s, %.100q, %v", c.given, o.spec.Schema, o.spec.Description, err)
		}
	}
}

func FuzzSchema(f *testing.F) {
	for _, c := range schemas[:len(schemas)-1] {
		f.Add(c.given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		o, _ := offerOf(given)
		var schema jsonschema.Schema
		if err := json.Unmarshal(o.spec.Schema, &schema); err != nil || schema.Type != "object" {
			t.Fatalf("%s: %v", o.spec.Schema, err)
		}
	})
}

func FuzzCopyMessages(f *testing.F) {
	f.Add("Welcome {")
	f.Add("{\"motd\":1}\r\n\n[1]\n{\"jsonrpc\":")
	f.Fuzz(func(t *testing.T, noise string) {
		const message = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
		var out strings.Builder
		_ = copyMessages(&out, strings.NewReader(noise+"\n"+message))
		if !strings.HasSuffix(out.String(), message) {
			t.Fatalf("the message is lost: %q", out.String())
		}
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) {
				t.Fatalf("%q got through", line)
			}
		}
	})
}
