// Package testbed starts real servers for tests and benchmarks, each on a free
// loopback port with a folder of its own.
package testbed

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// ErrMissing means that a program is not installed.
var ErrMissing = errors.New("not installed")

// Find returns the path of the first of the programs that is installed.
func Find(programs ...string) (string, error) {
	for _, program := range programs {
		// Debian keeps servers in /usr/sbin, which only root has on its PATH.
		for _, name := range []string{program, filepath.Join("/usr/sbin", program)} {
			if path, err := exec.LookPath(name); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s is %w", programs[0], ErrMissing)
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() int {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Process is a server that can be killed and started again.
type Process struct {
	Path string
	Args []string
	// Env is added to the environment.
	Env []string
	// Dir is its working folder, and holds its log.
	Dir  string
	Port int
	// Ready reports whether it serves. By default, whether Port accepts a connection.
	Ready func() bool

	cmd    *exec.Cmd
	exited chan struct{}
}

// Addr is the server's HOST:PORT.
func (p *Process) Addr() string { return fmt.Sprintf("127.0.0.1:%d", p.Port) }

// PID is the running process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Start returns once the server is ready.
func (p *Process) Start() error {
	log, err := os.OpenFile(p.logPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := exec.Command(p.Path, p.Args...), make(chan struct{})
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, append(os.Environ(), p.Env...), log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()

	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		select {
		case <-exited:
			return fmt.Errorf("%s exited:\n%s", p.Path, p.Log())
		case <-time.After(20 * time.Millisecond):
		}
		if p.ready() {
			return nil
		}
	}
	p.Kill()
	return fmt.Errorf("%s never became ready:\n%s", p.Path, p.Log())
}

func (p *Process) ready() bool {
	if p.Ready != nil {
		return p.Ready()
	}
	conn, err := net.Dial("tcp", p.Addr())
	return err == nil && conn.Close() == nil
}

// Kill is kill -9. It does nothing to a server that is not running.
func (p *Process) Kill() { p.Signal(os.Kill) }

// Signal sends a signal that ends the server, waits for it to exit, and returns its exit code.
func (p *Process) Signal(signal os.Signal) int {
	if p.cmd == nil {
		return 0
	}
	_ = p.cmd.Process.Signal(signal)
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Log is all that the server has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath())
	return string(text)
}

func (p *Process) logPath() string { return filepath.Join(p.Dir, fmt.Sprintf("%d.log", p.Port)) }
