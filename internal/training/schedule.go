package training

import (
	"math"

	"github.com/pangolin-ml/pangolin/internal/enum"
)

// A Schedule varies the learning rate.
type Schedule int

const (
	CoolDown Schedule = iota // steady, then falling to 0 over the last part
	Constant
	Cosine // half a cosine wave; needs Epochs
)

// ScheduleNames spells the schedules.
var ScheduleNames = enum.Names[Schedule]{Setting: "schedule", Values: []string{"cool-down", "constant", "cosine"}}

func (s Schedule) String() string                   { return ScheduleNames.String(s) }
func (s Schedule) MarshalText() ([]byte, error)     { return ScheduleNames.Marshal(s) }
func (s *Schedule) UnmarshalText(text []byte) error { return ScheduleNames.Unmarshal(s, text) }

// A pace sets the rate through one stage of training, and decides when it ends. Without
// Epochs the rate holds until the held-out loss stops falling, and then cools down.
type pace struct {
	Plan
	stepsPerEpoch float64
	// epochs is the stage's length: until settled, only the most that it may be.
	epochs  int
	settled bool
	// The rate falls from this step on.
	coolDownStart float64

	// The held-out loss last fell by a worthwhile share to lastGain, at lastGainStep.
	lastGain, lastGainStep float64
}

const (
	coolDownShare = 0.3
	// worthwhileGain is the fall in the held-out loss that earns more patience.
	worthwhileGain = 0.01
	// Patience lasts for this many epochs and steps, and this share of the training so far.
	patienceEpochs, patienceSteps, patienceShare = 2, 400, 0.25
	// An open-ended stage stops at this many steps, or epochs if that is later,
	// but a handful of rows is not gone through more than mostRepeats times.
	mostSteps, mostEpochs, mostRepeats = 20000, 50, 2000
)

func newPace(c Plan, rows int) *pace {
	s := &pace{Plan: c, stepsPerEpoch: math.Ceil(float64(rows) / float64(c.Batch)), lastGain: math.Inf(1)}
	s.epochs, s.settled = c.Epochs, c.Epochs > 0
	if !s.settled {
		s.epochs = max(mostEpochs, min(int(mostSteps/s.stepsPerEpoch), mostRepeats))
	}
	s.coolDownStart = (1 - coolDownShare) * s.steps(s.epochs)
	return s
}

func (s *pace) steps(epochs int) float64 { return float64(epochs) * s.stepsPerEpoch }

// rateShare returns the share of the full rate for a step, counted from 0.
func (s *pace) rateShare(step int) float64 {
	now, end := float64(step), s.steps(s.epochs)
	switch s.Schedule {
	case CoolDown:
		return min(1, (end-now)/(end-s.coolDownStart))
	case Cosine:
		return (1 + math.Cos(math.Pi*now/end)) / 2
	}
	return 1
}

// observe takes the held-out loss after some epochs, and may bring the end forward.
func (s *pace) observe(epochs int, loss float64) {
	now := s.steps(epochs)
	if s.settled {
		return
	}
	if clearlyBelow(loss, s.lastGain) {
		s.lastGain, s.lastGainStep = loss, now
	}
	patience := max(s.steps(patienceEpochs), patienceSteps, float64(s.Patience), patienceShare*now)
	if s.settled = now >= s.coolDownStart; s.settled || now-s.lastGainStep < patience {
		return
	}
	s.settled, s.coolDownStart = true, now
	if s.Schedule == CoolDown {
		epochs = int(math.Ceil(float64(epochs) / (1 - coolDownShare)))
	}
	s.epochs = min(s.epochs, epochs)
}

func clearlyBelow(loss, other float64) bool { return loss+worthwhileGain*math.Abs(loss) < other }
