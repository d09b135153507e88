package mcplink

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK's server refuses to send most of these, so the tests call makeOffer.
// An empty want means that the schema stays as it is.
var schemas = []struct{ given, want string }{
	{`null`, `{"type":"object"}`},
	{`{"type":"string","properties":[]}`, `{"type":"object","description":"Also: {\"properties\":[]}"}`},
	{
		`{"$schema":"draft-07","properties":{"type":{"type":["string","string"],"nullable":true,"minLength":1}},"required":["type","type"]}`,
		`{"properties":{"type":{"minLength":1,"type":["string","null"]}},"required":["type"],"type":"object"}`,
	},
	{
		`{"properties":{"a":{"description":"A.","type":["int","null"],"required":true,"pattern":"(","enum":[],"maxItems":-1},"b":7}}`,
		`{"properties":{"a":{"description":"A.\nAlso: {\"enum\":[],\"maxItems\":-1,\"pattern\":\"(\",\"required\":true,\"type\":[\"int\",\"null\"]}"},"b":{}},"type":"object"}`,
	},
	{`{"type":"object","properties":{"at":{"prefixItems":[{"type":"number"},{"multipleOf":2}],"items":false},"never":false}}`, ""},
	{
		`{"properties":{"at":{"items":[{"type":"number"}],"additionalItems":false}}}`,
		`{"type":"object","properties":{"at":{"prefixItems":[{"type":"number"}],"items":false}}}`,
	},
	{`{"type":"object","patternProperties":{"^x-":{"type":"string"}},"additionalProperties":false}`, ""},
	{
		`{"patternProperties":{"^(?!_)":{}},"additionalProperties":false}`,
		`{"type":"object","description":"Also: {\"additionalProperties\":false,\"patternProperties\":{\"^(?!_)\":{}}}"}`,
	},
	{
		`{"type":"object","$defs":{"d/e f":{"anyOf":[{"type":"string"}]}},"properties":{"a":{"$ref":"#/$defs/d~1e%20f/anyOf/0"},` +
			`"b":{"$ref":"#/properties/a"},"tree":{"$ref":"#"}}}`, "",
	},
	{
		`{"properties":{"b":{"$ref":"#/$defs/gone"},"c":{"$ref":"other.json"}}}`,
		`{"properties":{"b":{"description":"Also: {\"$ref\":\"#/$defs/gone\"}"},"c":{"description":"Also: {\"$ref\":\"other.json\"}"}},"type":"object"}`,
	},
	{`{"type":"object","properties":{"a":{"oneOf":[{"type":"string"},{"type":"null"}]}}}`, ""},
	{ // without its patterns, every string would match both and so be refused
		`{"properties":{"a":{"oneOf":[{"pattern":"(?=a)"},{"pattern":"(?=b)"}]}}}`,
		`{"type":"object","properties":{"a":{"description":"Also: {\"oneOf\":[{\"pattern\":\"(?=a)\"},{\"pattern\":\"(?=b)\"}]}"}}}`,
	},
	{`{"anyOf":[{"required":["a"]}]}`, `{"type":"object","description":"Also: {\"anyOf\":[{\"required\":[\"a\"]}]}"}`},
	{
		`{"properties":{"$filter":{},"top":{}},"required":["$filter"],"additionalProperties":false}`,
		`{"properties":{"top":{}},"type":"object","description":"Also: {\"additionalProperties\":false,\"properties\":{\"$filter\":{}},\"required\":[\"$filter\"]}"}`,
	},
}

func offerOf(schema string) (offer, error) {
	listed := mcp.Tool{Name: "t"}
	err := json.Unmarshal([]byte(schema), &listed.InputSchema)
	return makeOffer(&listed), err
}

func TestSchemasAreMadeValidAndKeepTheirMeaning(t *testing.T) {
	for _, c := range schemas {
		o, err := offerOf(c.given)
		var got, want any
		err = errors.Join(err, json.Unmarshal(o.spec.Schema, &got), json.Unmarshal([]byte(cmp.Or(c.want, c.given)), &want))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %s, %v", c.given, o.spec.Schema, err)
		}
	}
}

func TestAHugeSchemaIsClipped(t *testing.T) {
	o, err := offerOf(`{"properties":{"first":{"description":"` + strings.Repeat("x", 30<<10) + `"},"last":{}}}`)
	schema := string(o.spec.Schema)
	if err != nil || len(schema) > schemaBytes || !strings.Contains(schema, "first") || !strings.Contains(schema, "last") {
		t.Errorf("got %d bytes, %v: %.200s", len(schema), err, schema)
	}
}

func FuzzSchema(f *testing.F) {
	for _, c := range schemas {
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
