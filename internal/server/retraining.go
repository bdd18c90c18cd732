package server

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"parascope/internal/base/fault"
	"parascope/internal/runs"
)

// recipeSettings are the parameters that recipes/finetune records, and takes again as flags with a value.
var recipeSettings = []string{
	"base", "held_out", "epochs", "batch_size", "learning_rate", "warmup", "weight_decay", "max_length", "checks_per_epoch", "patience", "seed",
}

// retraining is the step that follows augmenting.
type retraining struct {
	// For is the run whose violations led here, if any.
	For     *runs.Run
	Command []string // quoted for a shell
	// SameSettings says whether the command repeats those that the run's version was trained with.
	SameSettings bool
}

// runToCure returns nil for no id, and for a run that has been deleted since the link was made.
func (s *Server) runToCure(c *gin.Context, id string) (*runs.Run, error) {
	if id == "" {
		return nil, nil
	}
	run, err := s.Catalog.FindRun(c.Request.Context(), id)
	if err != nil && fault.KindOf(err) == fault.NotFound {
		return nil, nil
	}
	return run, err
}

// planRetraining returns nil unless the dataset was made to be trained on.
func (s *Server) planRetraining(c *gin.Context, data *runs.Dataset, origin *runs.Origin) (_ *retraining, err error) {
	forTraining := func(step runs.Step) bool {
		return step.Kind == runs.StepReversed || step.Kind == runs.StepIdentical || step.Side == runs.SideTraining
	}
	if origin == nil || !slices.ContainsFunc(origin.Steps, forTraining) {
		return nil, nil
	}
	var plan retraining
	if plan.For, err = s.runToCure(c, c.Query("for")); err != nil {
		return nil, err
	}
	words := []string{"recipes/finetune/run"}
	flag := func(name, value string) { // joined by "=", since a name may start with a hyphen
		words = append(words, "--"+strings.ReplaceAll(name, "_", "-")+"="+shellQuote(value))
	}
	flag("server", strings.TrimSuffix(s.absolute(c, "/"), "/"))
	flag("dataset", data.Name)
	flag("out", "out/"+data.ID)
	switch {
	case plan.For != nil:
		version := &plan.For.Version
		flag("name", version.Model.Name)
		flag("test", plan.For.Dataset.Name)
		if plan.For.Strangers > 0 {
			flag("strangers", strconv.Itoa(plan.For.Strangers))
		}
		plan.SameSettings = !slices.ContainsFunc(recipeSettings, func(name string) bool { return version.Params[name] == "" })
		if plan.SameSettings {
			for _, name := range recipeSettings {
				flag(name, version.Params[name])
			}
			for _, name := range []string{runs.StepReversed, runs.StepIdentical} {
				if version.Params[name] == "true" {
					words = append(words, "--"+name)
				}
			}
		}
	case origin.OtherSide != nil && !origin.OtherSide.Deleted:
		flag("test", origin.OtherSide.ID)
	}
	plan.Command = words
	return &plan, nil
}
