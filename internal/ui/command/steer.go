package command

import (
	"context"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub"
)

func (r *Runner) model(_ context.Context, arg string) (Outcome, error) {
	pick := r.Hub.Status().Pick
	if arg == "" {
		return Outcome{Text: "The model is " + describe(pick) + ". /model takes " + strings.Join(models(r), ", ") + " or a model id."}, nil
	}
	pick, err := chat.ParsePick(arg, pick)
	if err != nil {
		return Outcome{}, err
	}
	return r.setPick(pick)
}

func (r *Runner) effort(_ context.Context, arg string) (outcome Outcome, err error) {
	pick := r.Hub.Status().Pick
	if arg == "" {
		return Outcome{Text: "The effort is " + string(pick.Effort) + ". /effort takes " + strings.Join(efforts(r), ", ") + "."}, nil
	}
	if pick.Effort, err = chat.ParseEffort(arg); err != nil {
		return Outcome{}, err
	}
	return r.setPick(pick)
}

func (r *Runner) setPick(pick chat.Pick) (Outcome, error) {
	return Outcome{Text: "From the next turn on: " + describe(pick) + "."}, r.Hub.Do(hub.SetPick{Pick: pick})
}

func (r *Runner) goal(_ context.Context, arg string) (Outcome, error) {
	switch status := r.Hub.Status(); {
	case strings.EqualFold(arg, "clear"), strings.EqualFold(arg, "off"):
		return Outcome{}, r.Hub.Do(hub.Halt{})
	case arg != "":
		return Outcome{}, r.Hub.Do(hub.SetGoal{Text: arg})
	case status.Goal == "":
		return Outcome{Text: "There is no goal. /goal TEXT sets one."}, nil
	default:
		return Outcome{Text: "Goal: " + goalOf(status)}, nil
	}
}

func (r *Runner) stop(_ context.Context, arg string) (Outcome, error) {
	if arg != "" {
		return Outcome{}, r.Hub.Do(hub.StopAgent{Name: arg})
	}
	if !r.Hub.Status().Busy() {
		return Outcome{Text: "Nothing is running."}, nil
	}
	return Outcome{}, r.Hub.Do(hub.StopAll{})
}
