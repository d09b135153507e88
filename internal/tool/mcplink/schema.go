package mcplink

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// The API rejects a whole request for one tool whose schema is not valid JSON
// Schema 2020-12, and servers send older drafts and plain mistakes. So a schema
// is rebuilt from the keywords that are known and well formed. What is dropped
// only loosens it, and the server still checks its input.

type object = map[string]any

const (
	maxSchemaDepth    = 16
	maxPropertyLength = 64
)

// inputSchema returns a schema that the API takes, and whether it still tells
// of all the parameters.
func inputSchema(raw any) (schema object, whole bool) {
	root, _ := raw.(object)
	schema, whole = cleaner{root}.schema(root, 0), true
	schema["type"] = "object"
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "$ref", "enum", "const"} { // not allowed at the top
		if _, found := schema[keyword]; found {
			delete(schema, keyword)
			whole = false
		}
	}
	properties, _ := schema["properties"].(object)
	for name := range properties {
		if !isPropertyName(name) {
			delete(properties, name)
			delete(schema, "required")
			delete(schema, "additionalProperties")
			whole = false
		}
	}
	return schema, whole
}

func isPropertyName(name string) bool {
	return name != "" && len(name) <= maxPropertyLength &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) && r != '.' })
}

type cleaner struct{ root object }

func (c cleaner) schema(raw any, depth int) object {
	kept := object{}
	if given, ok := raw.(object); ok && depth < maxSchemaDepth {
		for keyword, value := range given {
			if value, ok := c.keyword(keyword, value, depth+1); ok {
				kept[keyword] = value
			}
		}
	}
	return kept
}

// keyword returns the value to keep for a keyword, if any.
func (c cleaner) keyword(keyword string, value any, depth int) (any, bool) {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	list, _ := value.([]any)
	members, isObject := value.(object)
	_, isBool := value.(bool)
	switch keyword {
	case "const", "default":
		return value, true
	case "title", "description", "format":
		return value, isText
	case "pattern":
		_, err := regexp.Compile(text)
		return value, isText && err == nil
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return value, isNumber
	case "minLength", "maxLength", "minItems", "maxItems":
		return value, isNumber && number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number)
	case "uniqueItems":
		return value, isBool
	case "enum":
		return value, len(list) > 0
	case "type":
		types := distinct(list, isType)
		if len(types) > 0 {
			return types, true
		}
		return value, isType(text)
	case "required":
		names := distinct(list, func(string) bool { return true })
		return names, len(names) > 0
	case "$ref":
		return value, c.defines(text)
	case "items", "additionalProperties":
		if isBool {
			return value, true
		}
		return c.schema(value, depth), isObject
	case "anyOf", "oneOf", "allOf":
		schemas := make([]object, len(list))
		for i, item := range list {
			schemas[i] = c.schema(item, depth)
		}
		return schemas, len(schemas) > 0
	case "properties", "$defs", "definitions":
		schemas := object{}
		for name, member := range members {
			schemas[name] = c.schema(member, depth)
		}
		return schemas, isObject
	}
	return nil, false
}

// defines reports whether ref names one of the root's definitions.
func (c cleaner) defines(ref string) bool {
	path, local := strings.CutPrefix(ref, "#/")
	table, name, _ := strings.Cut(path, "/")
	definitions, _ := c.root[table].(object)
	_, found := definitions[name]
	return local && found && isPropertyName(name) && (table == "$defs" || table == "definitions")
}

func isType(name string) bool {
	return slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
}

// distinct returns the strings of list that pass, each once.
func distinct(list []any, pass func(string) bool) (kept []string) {
	seen := map[string]bool{}
	for _, item := range list {
		if text, ok := item.(string); ok && pass(text) && !seen[text] {
			seen[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}
