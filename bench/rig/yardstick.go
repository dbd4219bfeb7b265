package rig

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"flashmall/internal/testbed"
)

const nginxConfig = `
daemon off;
pid nginx.pid;
worker_processes 2;
events { worker_connections 1024; }
http {
	access_log off;
	keepalive_requests 1000000000;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	uwsgi_temp_path temp;
	scgi_temp_path temp;
	server {
		listen %s reuseport;
		return 200 '{"status":"ok"}';
	}
}
`

// Yardstick measures nginx for the shares of the round that follows: by plain
// wrk, and before a scenario's first round also with these requests.
func (b *B) Yardstick(requests []string) {
	b.Rest()
	path, err := testbed.Find("nginx")
	b.Check(err)
	nginx := &testbed.Process{Path: path, Dir: b.TempDir(), Port: testbed.FreePort()}
	nginx.Args = []string{"-p", nginx.Dir, "-c", "nginx.conf", "-e", "stderr"}
	b.Check(os.WriteFile(filepath.Join(nginx.Dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, nginx.Addr()), 0o600))
	b.Check(nginx.Start())
	// Its workers would outlive a kill.
	stop := func() { nginx.Signal(syscall.SIGTERM) }
	b.Cleanup(stop)
	defer stop()

	measure := func(name string, requests []string) float64 {
		load := Load{Requests: requests, For: Size(b, time.Second, 300*time.Millisecond)}
		w := b.startWrk(nginx.Addr(), load)
		time.Sleep(load.For)
		result := w.stop()
		if result.Refused > 0 {
			b.Fatalf("nginx refused %d requests", result.Refused)
		}
		figure := Figure{Name: name, Value: result.Rate(), Unit: "/s", P99: result.P99}
		log.Print("  ", figure)
		b.table.add(figure)
		return figure.Value
	}
	first := b.nginxRate == 0
	b.nginxRate = measure("nginx `return`, plain wrk", nil)
	if first {
		b.nginxRate = max(b.nginxRate, measure("nginx `return`, the shop's requests", requests))
	}
}
