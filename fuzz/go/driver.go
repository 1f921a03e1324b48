// Runs a range of a batch's modules for a campaign, and ends the process if one of them hangs.
package harness

import (
	"strconv"
	"sync/atomic"
	"syscall"
)

var linesWritten uint32

func setting(name string) int {
	text, _ := syscall.Getenv(name)
	n, _ := strconv.Atoi(text)
	return n
}

func writeLine(line string) {
	syscall.Write(1, []byte(line+"\n"))
	atomic.AddUint32(&linesWritten, 1)
}

// It counts processor time, so that a busy machine makes nothing look hung.
func watch(milliseconds int64) {
	var usage syscall.Rusage
	seen, since := ^uint32(0), int64(0)
	for {
		pause := syscall.NsecToTimespec(100e6)
		syscall.Nanosleep(&pause, nil)
		syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		if lines := atomic.LoadUint32(&linesWritten); lines != seen {
			seen, since = lines, usage.Utime.Nano()
		} else if usage.Utime.Nano()-since > milliseconds*1e6 {
			writeLine("hung")
			syscall.Exit(1)
		}
	}
}

func Main(packages ...[]Module) {
	go watch(int64(setting("ASSAY_MILLISECONDS")))
	var modules []Module
	for _, list := range packages {
		modules = append(modules, list...)
	}
	for i := setting("ASSAY_FIRST"); i < setting("ASSAY_END"); i++ {
		modules[i].Run(writeLine)
	}
}
