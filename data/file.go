package data

import (
	"context"
	"errors"
	"io"
)

// File is a JSON file or a table.
func File(name string, open func() (io.ReadCloser, error)) Source { return pending(name) }

// Values is a source of Go values.
func Values(name string, values map[string]any) Source { return pending(name) }

type pending string

func (p pending) Name() string { return string(p) }

func (p pending) Read(context.Context, []Want) (*Set, error) { return nil, errors.ErrUnsupported }
