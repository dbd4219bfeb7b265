package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// OpenSearch is a search server of one node.
type OpenSearch struct{ Process }

// SharedSearch returns the URL in $TESTBED_SEARCH_URL, or else that of the package's OpenSearch.
func SharedSearch(t testing.TB) string {
	t.Helper()
	if url := os.Getenv("TESTBED_SEARCH_URL"); url != "" {
		return strings.TrimSuffix(url, "/")
	}
	return "http://" + share(t, &shared.search, func(string) (*OpenSearch, error) { return StartOpenSearch() }).Addr()
}

// StartOpenSearch starts opensearch, or the program that $TESTBED_OPENSEARCH
// names, on the java beside it if there is one. The caller must Remove it.
func StartOpenSearch() (*OpenSearch, error) {
	program, err := Find(cmp.Or(os.Getenv("TESTBED_OPENSEARCH"), "opensearch"))
	if err != nil {
		return nil, err
	}
	// It may run as another user, who cannot enter a test's folder.
	home, err := os.MkdirTemp("", "opensearch")
	if err != nil {
		return nil, err
	}
	s := &OpenSearch{Process{Path: filepath.Join(home, "bin", "opensearch"), Dir: home, Port: FreePort()}}
	s.Env = []string{"OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m -XX:TieredStopAtLevel=1", "OPENSEARCH_TMPDIR=" + home}
	if java, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(program), "java")); err == nil {
		s.Env = append(s.Env, "OPENSEARCH_JAVA_HOME="+filepath.Dir(filepath.Dir(java)))
	}
	s.Args = []string{
		"-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1", "-Ecluster.routing.allocation.disk.threshold_enabled=false",
		fmt.Sprint("-Ehttp.port=", s.Port), fmt.Sprint("-Etransport.port=", FreePort()),
	}
	s.Ready = func() bool { return answers("http://" + s.Addr() + "/_cluster/health") }
	if err = s.install(program); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// install makes a home of its own, so that nothing is written beside the program.
func (s *OpenSearch) install(program string) error {
	script, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}
	installed := filepath.Dir(filepath.Dir(script))
	for _, folder := range []string{"bin", "config", "lib", "modules", "agent"} {
		if from := filepath.Join(installed, folder); !missing(from) {
			err = errors.Join(err, os.CopyFS(filepath.Join(s.Dir, folder), os.DirFS(from)))
		}
	}
	for _, folder := range []string{"plugins", "logs"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(s.Dir, folder), 0o700))
	}
	if err != nil || os.Geteuid() != 0 {
		return err
	}

	// OpenSearch does not run as root.
	const nobody = 65534
	s.Args = append([]string{fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody), "--clear-groups", "--pdeathsig=keep", s.Path}, s.Args...)
	s.Path, err = Find("setpriv")
	return errors.Join(err, filepath.WalkDir(s.Dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	}))
}

// Remove kills the server and deletes its data. It does nothing to nil.
func (s *OpenSearch) Remove() {
	if s != nil {
		s.Kill()
		_ = os.RemoveAll(s.Dir) // It is a temporary folder.
	}
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func answers(url string) bool {
	probe := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := probe.Get(url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
