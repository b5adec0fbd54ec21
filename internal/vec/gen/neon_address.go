package main

import (
	"fmt"
	"slices"
)

// displacement is the constant part of an address, as the assembler reads it.
func displacement(at address) string {
	switch {
	case at.symbol != "":
		return fmt.Sprintf("%s%+d", at.symbol, at.offset)
	case at.offset != 0:
		return fmt.Sprint(at.offset)
	}
	return ""
}

func (r *routine) addShifted(d, base, index register, shift int) {
	format := "ADD R%d, R%d, R%d"
	if shift > 0 {
		format = fmt.Sprintf("ADD R%%d<<%d, R%%d, R%%d", shift)
	}
	r.emit(format, read(index), read(base), write(d))
}

// locate sets d to an address.
func (r *routine) locate(d register, at address) {
	index, shift := at.index()
	from, constant := at.base, displacement(at)
	if index != noRegister {
		r.addShifted(d, from, index, shift)
		from = d
	}
	if constant != "" {
		r.emit("ADD $"+constant+", R%d, R%d", read(from), write(d))
	} else if from != d {
		r.emit("MOVD R%d, R%d", read(from), write(d)).copies = true
	}
}

// mode is a format and operands for an address, which can have a displacement or an unscaled index but not both.
func (r *routine) mode(at address, mayIndex bool) (string, []operand) {
	index, shift := at.index()
	constant := displacement(at)
	switch {
	case at.base == arguments:
		return constant + "(FP)", nil
	case index == noRegister:
		return constant + "(R%d)", []operand{read(at.base)}
	case mayIndex && shift == 0 && constant == "":
		return "(R%d)(R%d)", []operand{read(at.base), read(index)}
	}
	sum := r.newRegister()
	r.addShifted(sum, at.base, index, shift)
	return constant + "(R%d)", []operand{read(sum)}
}

func (r *routine) load(name string, at address, format string, results ...operand) {
	mode, operands := r.mode(at, len(results) == 1 && name != "FMOVQ") // the assembler takes no index for that
	r.emit(name+" "+mode+", "+format, append(operands, results...)...)
}

func (r *routine) store(format string, at address, sources ...operand) {
	mode, operands := r.mode(at, false)
	r.emit(format+", "+mode, append(sources, operands...)...)
}

// settle chooses the open instructions. It returns the runs of vectors that they need in neighbouring registers.
func (r *routine) settle() (runs [][]int) {
	open := r.code
	r.code = nil
	for _, in := range open {
		switch in.kind {
		case settled:
			r.append(in)
		case advancing, mending:
			r.locate(in.at.base, in.at)
		default:
			var run []int
			for _, o := range in.operands {
				run = append(run, o.id)
			}
			runs = append(runs, run)
			r.settleTransfer(in)
		}
	}
	return runs
}

func (r *routine) settleTransfer(in instruction) {
	const list = "[V%d.D2, V%d.D2, V%d.D2, V%d.D2]"
	suffix, mode, operands := "", "(R%d)", []operand{read(in.at.base)}
	switch step := in.at.stride[1]; {
	case in.steps && step == noRegister:
		suffix, mode, operands = ".P", fmt.Sprint(blockBytes, mode), []operand{change(in.at.base)}
	case in.steps:
		suffix, mode, operands = ".P", mode+"(R%d)", []operand{change(in.at.base), read(step)}
	case in.at.steps != 0 || displacement(in.at) != "":
		pointer := r.newRegister()
		r.locate(pointer, in.at)
		operands = []operand{read(pointer)}
	}
	if in.kind == loading {
		r.emit("VLD1"+suffix+" "+mode+", "+list, slices.Concat(operands, in.operands)...)
	} else {
		r.emit("VST1"+suffix+" "+list+", "+mode, slices.Concat(in.operands, operands)...).needed = true
	}
}
