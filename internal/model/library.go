package model

import (
	"context"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// With returns the model with other definitions of the functions that it was compiled with.
func (m *Model) With(extra []*stdlib.Entry) *Model {
	other, file := *m, *m.File
	file.Library, other.File = stdlib.Names{Extra: extra}, &file
	return &other
}

// fileTracer returns a tracer that knows the functions that a file defines, and those that it was compiled with.
func fileTracer(ctx context.Context, file *lang.File, data *scope) *tracer {
	t := newTracer(ctx, file.Funcs, data)
	t.library, _ = file.Library.(stdlib.Names)
	return t
}
