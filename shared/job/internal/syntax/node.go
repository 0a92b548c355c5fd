package syntax

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Resolve returns the node that an alias stands for, or the node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull leaves out YAML's NULL and Null, which null_values is likely to hold.
func IsNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Anchor == "" && slices.Contains([]string{"", "null", "~"}, node.Value)
}

// Entry returns the value under key, adding it if need be.
func Entry(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key && pair[1].Kind == kind {
			return pair[1]
		}
	}
	value := &yaml.Node{Kind: kind}
	mapping.Content = append(mapping.Content, TextNode(key), value)
	return value
}

// TextNode returns a node that is text, whatever it looks like.
func TextNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// MembersOf takes a lone value for a list of one.
func MembersOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// AddBraces joins the one-key mappings that YAML makes of ["a": 1, "b": 2].
// The next entry begins where a key of the one before comes again.
func AddBraces(members []*yaml.Node) []*yaml.Node {
	var joined []*yaml.Node
	var keys []string
	for _, member := range members {
		// A mapping starts before its first key only if it has braces.
		braceless := member.Kind == yaml.MappingNode && len(member.Content) == 2 &&
			member.Line == member.Content[0].Line && member.Column == member.Content[0].Column
		switch {
		case !braceless:
			joined = append(joined, member)
			keys = nil
		case keys == nil || slices.Contains(keys, member.Content[0].Value):
			opened := *member
			opened.Content = slices.Clone(member.Content)
			joined = append(joined, &opened)
			keys = []string{member.Content[0].Value}
		default:
			open := joined[len(joined)-1]
			open.Content = append(open.Content, member.Content...)
			keys = append(keys, member.Content[0].Value)
		}
	}
	return joined
}
