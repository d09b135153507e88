package mcplink

import (
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The API rejects a whole request for one tool whose schema is not valid JSON
// Schema 2020-12, and servers send older drafts and plain mistakes. So a schema
// is rebuilt from the keywords that are known and well formed. Any other keyword
// is demoted: it is quoted in the description, where the model still reads it.
// The new schema refuses nothing that the old one allows, and the server still
// checks its input.

type object = map[string]any

const (
	maxSchemaDepth    = 16
	maxPropertyLength = 64
)

// inputSchema returns a schema that the API takes.
func inputSchema(raw any) object {
	given, _ := raw.(object)
	c := new(cleaner)
	root := c.rebuild(splitRoot(given))
	root["type"] = "object"
	for _, holder := range c.withRefs {
		if ref := holder["$ref"].(string); !resolves(root, ref) {
			delete(holder, "$ref")
			describeAlso(holder, object{"$ref": ref})
		}
	}
	return root
}

// splitRoot demotes what the API allows only further down.
func splitRoot(root object) (given, demoted object) {
	given, demoted = modernized(root), object{}
	delete(given, "type")
	move(given, demoted, "anyOf", "oneOf", "allOf", "$ref", "enum", "const")

	properties, _ := given["properties"].(object)
	wellNamed, badlyNamed := object{}, object{}
	for name, schema := range properties {
		if isPropertyName(name) {
			wellNamed[name] = schema
		} else {
			badlyNamed[name] = schema
		}
	}
	if len(badlyNamed) > 0 {
		given["properties"], demoted["properties"] = wellNamed, badlyNamed
		move(given, demoted, "required")
	}
	return given, demoted
}

func isPropertyName(name string) bool {
	return name != "" && len(name) <= maxPropertyLength &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) && r != '.' })
}

// modernized returns a copy of schema with the spellings of older drafts and of
// OpenAPI replaced, and without the keywords that say nothing of the input.
func modernized(schema object) object {
	modern := object{}
	maps.Copy(modern, schema)
	for _, keyword := range []string{"$schema", "$id", "$comment"} {
		delete(modern, keyword)
	}
	if tuple, ok := modern["items"].([]any); ok {
		modern["prefixItems"] = tuple
		delete(modern, "items")
		if rest, ok := modern["additionalItems"]; ok {
			modern["items"] = rest
			delete(modern, "additionalItems")
		}
	}
	if modern["nullable"] == true && modern["type"] != nil {
		modern["type"] = slices.Concat(asList(modern["type"]), []any{"null"})
		delete(modern, "nullable")
	}
	return modern
}

// A cleaner rebuilds one tool's schema.
type cleaner struct {
	depth    int
	losses   int      // how many schemas so far have had something demoted
	withRefs []object // their targets can be checked only at the end
}

// rebuild returns the valid keywords of given, and demotes the others too.
func (c *cleaner) rebuild(given, demoted object) object {
	c.depth++
	defer func() { c.depth-- }()
	kept := object{}
	for keyword, value := range given {
		if clean, ok := c.keyword(keyword, value); ok {
			kept[keyword] = clean
		} else {
			demoted[keyword] = value
		}
	}
	// These two speak of the rest, which would grow to include what was demoted.
	if demoted["prefixItems"] != nil {
		move(kept, demoted, "items")
	}
	if demoted["properties"] != nil || demoted["patternProperties"] != nil {
		move(kept, demoted, "additionalProperties")
	}

	if len(demoted) > 0 {
		c.losses++
		describeAlso(kept, demoted)
	}
	if kept["$ref"] != nil {
		c.withRefs = append(c.withRefs, kept)
	}
	return kept
}

// keyword returns the value to keep for a keyword, if any.
func (c *cleaner) keyword(keyword string, value any) (any, bool) {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	list, isList := value.([]any)
	_, isBool := value.(bool)
	switch keyword {
	case "const", "default":
		return value, true
	case "title", "description", "format", "$ref":
		return value, isText
	case "pattern":
		return value, isText && isPattern(text)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return value, isNumber
	case "multipleOf":
		return value, isNumber && number > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return value, isNumber && number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number)
	case "uniqueItems":
		return value, isBool
	case "enum", "examples":
		return value, len(list) > 0
	case "type":
		if isText {
			return value, isType(text)
		}
		types, ok := distinct(list, isType)
		return types, ok && len(types) > 0
	case "required":
		names, ok := distinct(list, func(string) bool { return true })
		return names, ok && isList
	}
	if c.depth >= maxSchemaDepth {
		return nil, false
	}
	return c.nested(keyword, value)
}

// nested is keyword for those that hold schemas.
func (c *cleaner) nested(keyword string, value any) (any, bool) {
	list, _ := value.([]any)
	members, isObject := value.(object)
	_, isBool := value.(bool)
	switch keyword {
	case "items", "additionalProperties", "propertyNames":
		return c.schema(value), isObject || isBool
	case "anyOf", "allOf", "prefixItems":
		return c.schemaList(list), len(list) > 0
	case "oneOf": // a branch that is loosened may overlap another, and then both are refused
		before := c.losses
		branches := c.schemaList(list)
		return branches, len(list) > 0 && c.losses == before
	case "properties", "$defs", "definitions":
		return c.schemaMap(members), isObject
	case "patternProperties":
		for pattern := range members {
			if !isPattern(pattern) {
				return nil, false
			}
		}
		return c.schemaMap(members), isObject
	}
	return nil, false
}

// schema returns an object, or a boolean, which is a schema too.
func (c *cleaner) schema(raw any) any {
	if verdict, ok := raw.(bool); ok {
		return verdict
	}
	given, _ := raw.(object)
	return c.rebuild(modernized(given), object{})
}

func (c *cleaner) schemaList(given []any) []any {
	var schemas []any
	for _, raw := range given {
		schemas = append(schemas, c.schema(raw))
	}
	return schemas
}

func (c *cleaner) schemaMap(given object) object {
	schemas := object{}
	for name, raw := range given {
		schemas[name] = c.schema(raw)
	}
	return schemas
}

// describeAlso quotes keywords at the end of a schema's description.
func describeAlso(schema, keywords object) {
	description, _ := schema["description"].(string)
	schema["description"] = strings.TrimSpace(description + "\nAlso: " + compactJSON(keywords))
}

// resolves reports whether ref points at a schema inside root.
func resolves(root object, ref string) bool {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return false
	}
	var at any = root
	for _, step := range steps[1:] {
		at = member(at, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	_, found := at.(object)
	return found
}

// member returns what an object has under a name, or a list at an index; or nil.
func member(parent any, name string) any {
	if members, ok := parent.(object); ok {
		return members[name]
	}
	list, _ := parent.([]any)
	if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(list) {
		return list[i]
	}
	return nil
}

func move(from, to object, keywords ...string) {
	for _, keyword := range keywords {
		if value, ok := from[keyword]; ok {
			to[keyword] = value
			delete(from, keyword)
		}
	}
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func isPattern(text string) bool {
	_, err := regexp.Compile(text)
	return err == nil
}

func isType(name string) bool {
	return slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
}

// distinct returns each item of list once, if all are strings that are valid.
func distinct(list []any, valid func(string) bool) ([]string, bool) {
	texts := []string{}
	for _, item := range list {
		text, ok := item.(string)
		if !ok || !valid(text) {
			return nil, false
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts, true
}
