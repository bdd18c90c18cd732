package neural

import (
	"context"

	"parascope/internal/model"
	"parascope/internal/scorer"
)

// Kind is a Hugging Face or sentence-transformers folder, or an ONNX export.
var Kind = scorer.Register(&scorer.Kind{
	Name: "files", Placeholder: "MODEL_FOLDER", HasWeights: true,
	WhyOnlyFP32: func(format string) string {
		if format == model.FormatSafetensors {
			return ""
		}
		return "an ONNX export runs as it was exported, and only safetensors weights can be rounded"
	},
	Open: func(source scorer.Source) (*scorer.Model, error) {
		opened, err := model.Open(source.Location, source.Options)
		if err != nil {
			return nil, err
		}
		return &scorer.Model{
			Start: func(ctx context.Context, config scorer.Config) (scorer.Scorer, error) {
				return Start(ctx, opened, config)
			},
			Description: &opened.Description, Options: opened.Options, Hash: opened.Hash,
		}, nil
	},
})
