package hub

import "mugen/internal/hub/proto"

// shells are the commands that the user runs with "!". They start no turn.
type shells struct{ calls }

func (s *shells) run(command string) error {
	if isBlank(command) {
		return refusef(proto.Invalid, "there is no command after the !")
	}
	m, err := userMessage(proto.Send{Text: "!" + command})
	if err != nil {
		return err
	}
	if s.store.Count() == 0 { // no call may be message 0, which a result's Of cannot name
		s.journal.Notef("", "The chat begins.")
	}
	c, err := s.begin(s.workers.ctx, m, true)
	if err != nil {
		return refusef(proto.DiskFault, "%v", err)
	}
	s.workers.start(func() func() {
		result := s.config.Shell(c.ctx, s.config.StartDir, command, s.showOutput(c))
		return func() { s.end(c, result, nil) }
	})
	return nil
}
