// Package lang reads the text of a model: it parses it into a tree, checks its names and the
// placing of its statements, formats it, and provides the errors that point into that text.
//
// The text goes through these steps, each in the file of that name:
//
//	scan     cuts it into tokens
//	layout   matches brackets, and decides which line breaks end a statement
//	grammar  fits the tokens to permissive rules; where they do not fit, explain says why
//	build    turns the rules into the tree, grouping operators by precedence
//	check    resolves names, and refuses statements that are out of place
package lang
