package model

import "github.com/mcl-lang/mcl/ad"

// Links say which parameters some sites read. They are found at once, since a model may have thousands of each.
type Links struct {
	// Readers has the sites that read each parameter, and Reads the parameters of each site.
	Readers map[*Var][]*Site
	Reads   map[*Site][]*Var
	// IsBound marks the parameters that the bounds of others read.
	IsBound map[*Var]bool
}

// Links returns those of some sites.
func (m *Model) Links(sites []*Site) Links {
	l := Links{map[*Var][]*Site{}, map[*Site][]*Var{}, map[*Var]bool{}}
	var bounds []ad.Value
	for _, p := range m.Parameters {
		bounds = append(bounds, p.MovingBounds()...)
	}
	for k, read := range ad.InputsOf(append(LogDensities(sites), bounds...), Values(m.Parameters)) {
		for _, i := range read {
			if p := m.Parameters[i]; k < len(sites) {
				l.Readers[p], l.Reads[sites[k]] = append(l.Readers[p], sites[k]), append(l.Reads[sites[k]], p)
			} else {
				l.IsBound[p] = true
			}
		}
	}
	return l
}
