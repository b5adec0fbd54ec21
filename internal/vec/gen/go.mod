module github.com/mcl-lang/mcl/internal/vec/gen

go 1.26.8

require (
	github.com/mmcloughlin/avo v0.6.0
	golang.org/x/arch v0.34.0
)

require (
	golang.org/x/mod v0.34.0 // indirect
	golang.org/x/sync v0.20.0 // indirect
	golang.org/x/tools v0.43.0 // indirect
)
