// goroutines: works on several goroutines, and allocates enough to keep the collector busy.
package main

import (
	"sync"
	"time"
)

var kept []byte

//go:noinline
func leaf(seed int) int {
	for i := 0; i < 20000; i++ {
		seed = seed*31 + i
	}
	return seed
}

//go:noinline
func middle() {
	for until := time.Now().Add(400 * time.Millisecond); time.Now().Before(until); {
		kept = make([]byte, 4096+leaf(1)&1)
	}
}

//go:noinline
func worker(group *sync.WaitGroup) {
	middle()
	group.Done()
}

func main() {
	var group sync.WaitGroup
	group.Add(2)
	go worker(&group)
	go worker(&group)
	group.Wait()
}
