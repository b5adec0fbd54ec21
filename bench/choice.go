package main

import (
	"fmt"
	"slices"
	"strings"
)

// A choice is a flag that names some of a list of items, with commas.
type choice[T any] struct{ all, given []T }

func (c *choice[T]) String() string { return strings.Join(names(c.given), ",") }

func (c *choice[T]) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		item, err := find(c.all, name)
		if err != nil {
			return err
		}
		c.given = append(c.given, item)
	}
	return nil
}

// or returns the items that were named, or else the defaults.
func (c *choice[T]) or(defaults ...T) []T {
	if c.given == nil {
		return defaults
	}
	return c.given
}

func (c *choice[T]) chosen() []T { return c.or(c.all...) }

func (c *choice[T]) admits(name string) bool { return slices.Contains(names(c.chosen()), name) }

func names[T any](items []T) []string {
	return tabulate(len(items), func(i int) string { return fmt.Sprint(items[i]) })
}

func find[T any](items []T, name string) (item T, err error) {
	at := slices.Index(names(items), name)
	if at < 0 {
		return item, fmt.Errorf("%q is not one of %s", name, strings.Join(names(items), ", "))
	}
	return items[at], nil
}
