package main

// peakChains independent multiply-adds hide their latency on every core we know.
const peakChains = 12

// emitPeak writes a loop of nothing but multiply-adds.
func emitPeak(m isa) {
	out := m.listing()
	m.begin("peak" + m.traits().name)
	for v := range vec(peakChains + 2) {
		m.zero(v)
	}
	m.loadField(stepsLeft, "call_rows")
	loop := out.newLabel("round")
	m.alignLoop()
	out.label(loop)
	for v := range vec(peakChains) {
		m.mulAddFactor(v, peakChains, peakChains+1)
	}
	m.countDown(stepsLeft, loop)
	m.end()
}
