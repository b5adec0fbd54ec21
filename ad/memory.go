package ad

import "fmt"

// MaxBytes is the most working memory that a machine gets by default.
const MaxBytes = 4 << 30

// A MemoryError says that a program needs more working memory than it may have.
type MemoryError struct{ Bytes, Limit int64 }

func (e *MemoryError) Error() string {
	return fmt.Sprintf("the model is too large: evaluating it needs %d MB of memory, and the limit is %d MB",
		e.Bytes>>20, e.Limit>>20)
}

// CheckMemory returns a [*MemoryError] if so many bytes exceed the limit.
func CheckMemory(bytes, limit int64) error {
	if bytes > limit {
		return &MemoryError{bytes, limit}
	}
	return nil
}
