package mcl

import (
	"errors"
	"fmt"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/fault"
)

// recovered runs a call, and returns a panic in it as an error.
func recovered[T any](call func() (T, error)) (result T, err error) {
	caught := fault.Catch(func() { result, err = call() })
	if caught == nil {
		return result, err
	}
	// Graphs are built and given memory where they are first needed, and there a limit is a panic.
	if tooLarge, ok := errors.AsType[*ad.MemoryError](caught); ok {
		return result, tooLarge
	}
	if errors.Is(caught, ad.ErrTooLarge) {
		return result, fmt.Errorf("the model is too large: an array in it exceeds the limit of %d numbers", ad.MaxSize)
	}
	return result, caught
}
