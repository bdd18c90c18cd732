package main

import (
	"context"
	"errors"

	"parascope/internal/runs"
	"parascope/internal/runs/intake"
	"parascope/internal/scorer"
	"parascope/internal/server/client"
)

func checkServiceChoices(choices intake.ModelChoices) error {
	if choices != (intake.ModelChoices{Prompt: choices.Prompt, PromptName: choices.PromptName}) ||
		choices.PromptName != "" && choices.PromptName != "none" { // which an empty --prompt sets
		return errors.New("of the flags that say how to read a model, a service takes only --prompt")
	}
	return nil
}

func (f *pushFlags) addVersionAtService(
	ctx context.Context, server *client.Client, kind *scorer.Kind, name string, status *statusLine,
) (runs.Version, error) {
	if err := checkServiceChoices(f.choices); err != nil {
		return runs.Version{}, err
	}
	model := runs.ServiceModel{
		Kind: kind.Name, Model: name, Prompt: f.choices.Prompt, Name: f.details.Name, TrainedOn: f.details.TrainedOn,
		Notes: f.details.Notes,
	}
	model.Params, _ = runs.ParseParams(f.params) // which checkDetails has tried
	if f.examples != "" {
		examples, err := server.FindDataset(ctx, f.examples)
		if model.Examples = examples.ID; err != nil {
			return runs.Version{}, err
		}
	}
	version, connection, err := server.AddVersionAtService(ctx, f.connection, model)
	if err == nil {
		status.printf("The runs of %s send their sentences to %s", version.Label(), connection.URL)
	}
	return version, err
}
