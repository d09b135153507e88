package command

import (
	"context"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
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

func (r *Runner) effort(_ context.Context, arg string) (Outcome, error) {
	pick := r.Hub.Status().Pick
	if arg == "" {
		return Outcome{Text: "The effort is " + string(pick.Effort) + ". /effort takes " + strings.Join(efforts(r), ", ") + "."}, nil
	}
	effort, err := chat.ParseEffort(arg)
	if err != nil {
		return Outcome{}, err
	}
	pick.Effort = effort
	return r.setPick(pick)
}

func (r *Runner) setPick(pick chat.Pick) (Outcome, error) {
	return r.do(proto.SetPick{Pick: pick}, "From the next turn on: "+describe(pick)+".")
}

func (r *Runner) goal(_ context.Context, arg string) (Outcome, error) {
	switch status := r.Hub.Status(); {
	case dropsGoal(arg):
		return r.do(proto.Halt{}, "")
	case arg != "":
		return r.do(proto.SetGoal{Text: arg}, "")
	case status.Goal == "":
		return Outcome{Text: "There is no goal. /goal TEXT sets one."}, nil
	default:
		return Outcome{Text: "Goal: " + goalOf(status)}, nil
	}
}

func dropsGoal(arg string) bool {
	return strings.EqualFold(arg, "clear") || strings.EqualFold(arg, "off")
}

func (r *Runner) stop(_ context.Context, arg string) (Outcome, error) {
	if arg != "" {
		return r.do(proto.StopAgent{Name: arg}, "")
	}
	done := "" // the log will say what was stopped
	if !r.Hub.Status().Busy() {
		done = "Nothing is running."
	}
	return r.do(proto.StopAll{}, done) // even so: something may be just about to start
}
