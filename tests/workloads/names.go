package main

import "os"

type mixer struct{ state uint64 }

func step(state uint64) uint64 {
	return (state ^ (state >> 7)) * 0x9e3779b97f4a7c15 // line: step
}

//go:noinline
func (m *mixer) churn(turns int) {
	for i := 0; i < turns; i++ {
		m.state = step(m.state) // line: churn
	}
}

// In C, this name would be the cold part of main.
//
//go:noinline
func cold(m *mixer) {
	m.churn(150000000)
}

func main() {
	m := mixer{uint64(len(os.Args))}
	cold(&m)
	println(m.state)
}
