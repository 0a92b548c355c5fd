package xml

import (
	"slices"
	"strings"

	"sluice/shared/format/internal/xmlscan"
)

const (
	schemaTypes    = "http://www.w3.org/2001/XMLSchema"
	schemaInstance = schemaTypes + "-instance"
)

// name identifies an element or an attribute, whatever prefix it is written with.
type name struct {
	space, local string
	attribute    bool
}

// cursor is a scanner that resolves namespaces.
type cursor struct {
	*xmlscan.Scanner
	spaces map[string]string
	// shadowed is what to put back into spaces at the end of the element at each depth.
	shadowed []binding
	depth    int
}

type binding struct {
	prefix, space string
	depth         int
}

// next is Next, but leaves in Attrs only the attributes that hold data.
func (c *cursor) next() xmlscan.Token {
	token := c.Next()
	switch token {
	case xmlscan.Start:
		c.depth++
		if len(c.Attrs) > 0 {
			for _, attr := range c.Attrs {
				if isDeclaration(attr) {
					c.bind(attr)
				}
			}
			c.Attrs = slices.DeleteFunc(c.Attrs, c.isMarkup)
		}
	case xmlscan.End:
		c.leave()
	}
	return token
}

func (c *cursor) skip() {
	c.Skip()
	c.leave()
}

func (c *cursor) leave() {
	for last := len(c.shadowed) - 1; last >= 0 && c.shadowed[last].depth == c.depth; last-- {
		old := c.shadowed[last]
		if old.space == "" {
			delete(c.spaces, old.prefix)
		} else {
			c.spaces[old.prefix] = old.space
		}
		c.shadowed = c.shadowed[:last]
	}
	c.depth--
}

// isDeclaration reports whether attr declares a namespace.
func isDeclaration(attr xmlscan.Attr) bool {
	return attr.Prefix == "xmlns" || attr.Prefix == "" && attr.Name == "xmlns"
}

// bind puts a declaration in force until the end of the open element.
func (c *cursor) bind(declaration xmlscan.Attr) {
	prefix := declaration.Name
	if declaration.Prefix == "" {
		prefix = ""
	}
	if c.spaces == nil {
		c.spaces = map[string]string{}
	}
	c.shadowed = append(c.shadowed, binding{prefix: prefix, space: c.spaces[prefix], depth: c.depth})
	c.spaces[prefix] = declaration.Value
}

func (c *cursor) isMarkup(attr xmlscan.Attr) bool {
	switch {
	case isDeclaration(attr) || attr.Prefix == "xml" && attr.Name == "space":
		return true
	case attr.Value == "true" && (attr.Name == "nil" || attr.Name == "null" && attr.Prefix != ""): // as Rails and OData mark no value
		return true
	case attr.Prefix == "" || c.space(attr.Prefix) != schemaInstance:
		return false
	default:
		return attr.Name != "type" || c.isBuiltInType(attr.Value)
	}
}

// isBuiltInType tells xsi:type="xsd:int" from a type of the sender's own, which may say what kind of record this is.
func (c *cursor) isBuiltInType(qualified string) bool {
	prefix, _, _ := strings.Cut(qualified, ":")
	return slices.Contains([]string{schemaTypes, "xs", "xsd"}, c.space(prefix))
}

// space returns a prefix's namespace. A prefix that was never declared stands for itself.
func (c *cursor) space(prefix string) string {
	space, declared := c.spaces[prefix]
	if declared {
		return space
	}
	return prefix
}

func (c *cursor) name() name { return name{space: c.space(c.Prefix), local: c.Name} }

func (c *cursor) nameOf(attr xmlscan.Attr) name {
	if attr.Prefix == "" {
		return name{local: attr.Name, attribute: true}
	}
	return name{space: c.space(attr.Prefix), local: attr.Name, attribute: true}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
