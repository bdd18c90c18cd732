package fieldwork

import "context"

// States returns the state of every collected study, by its id.
func (f *Field) States(ctx context.Context) (map[string]State, error) {
	var all []Study
	err := f.read(ctx).Select("study_id", "state").Find(&all).Error
	states := make(map[string]State, len(all))
	for _, study := range all {
		states[study.ID] = study.State
	}
	return states, err
}
