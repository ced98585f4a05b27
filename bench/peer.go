package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

// A script names a module in peers/ and the arguments of its prepare function.
type script struct {
	module string
	args   args
	// family, if set, names lines whose time goes the same way. See family.go.
	family string
}

// A peer is a fork of peers/serve.py. Between its turns the process is stopped,
// so its thread pools may spin as they like without taking a core from us.
type peer struct {
	entry
	connection net.Conn
	replies    *json.Decoder
}

// An entry is what a peer says of itself; see peers/contest.py.
type entry struct {
	Process  int
	Library  string
	Settings []setting
	Check    float64
	Note     string
}

type setting struct {
	Name    string
	Threads int
}

func (r run) startPeer(s script) (*peer, error) {
	arguments, err := s.args.encode(r.scratch)
	if err != nil {
		return nil, err
	}
	connection, err := net.Dial("unix", socketPath(r.shared, r.platform))
	if err != nil {
		return nil, err
	}
	p := &peer{connection: connection, replies: json.NewDecoder(connection)}
	request := map[string]any{"module": s.module, "arguments": json.RawMessage(arguments), "hopeful": r.hopeful(s.family)}
	if err = json.NewEncoder(connection).Encode(request); err == nil {
		err = p.receive(&p.entry)
	}
	if err != nil {
		connection.Close()
		return nil, err
	}
	return p, nil
}

// receive waits for the peer's next reply and then stops the process.
func (p *peer) receive(reply any) error {
	if err := p.replies.Decode(reply); err != nil {
		return fmt.Errorf("reading from the peer: %w", err)
	}
	return syscall.Kill(p.Process, syscall.SIGSTOP)
}

// entrants returns the peer's settings. A call of each does the given share of the work of ours.
func (p *peer) entrants(share float64) []entrant {
	entrants := make([]entrant, len(p.Settings))
	for i, s := range p.Settings {
		entrants[i] = entrant{p.Library, s, &runner{turn: func(length time.Duration) (rate float64, err error) {
			if err := syscall.Kill(p.Process, syscall.SIGCONT); err != nil {
				return 0, err
			}
			if _, err := fmt.Fprintln(p.connection, i, length.Seconds()); err != nil {
				return 0, err
			}
			err = p.receive(&rate)
			return rate * share, err
		}}}
	}
	return entrants
}

// close returns when the process has gone.
func (p *peer) close() {
	syscall.Kill(p.Process, syscall.SIGKILL)
	io.Copy(io.Discard, p.connection)
	p.connection.Close()
}
