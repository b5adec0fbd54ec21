package mcl

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Prior returns the model's data and prior blocks as a model of their own, whose draws are those of the prior.
func (m *Model) Prior() *Model {
	file := *m.model.File
	file.Likelihood, file.Predict, file.Proposal, file.Infer = nil, nil, nil, nil
	return &Model{model: &model.Model{File: &file}, funcs: m.funcs}
}

// Predicting returns the model with further statements at the end of its predict block. The name is what errors call them.
func (m *Model) Predicting(name, statements string) (*Model, error) {
	script, err := lang.ParseScript(name, statements)
	if err != nil {
		return nil, err
	}
	file, block := *m.model.File, lang.Block{}
	if file.Predict != nil {
		block = *file.Predict
	}
	block.Body = slices.Concat(block.Body, script.Body)
	file.Predict, file.Funcs = &block, slices.Concat(file.Funcs, script.Funcs)
	if err := lang.Check(&file, file.Library); err != nil {
		return nil, err
	}
	longer := *m
	longer.model = &model.Model{File: &file}
	return &longer, nil
}
