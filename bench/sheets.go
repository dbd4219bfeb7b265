package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
	"flashmall/internal/sheet"
)

// during runs work, with watch beside it until it ends, and returns how many seconds it took.
func during(work func(), watch func(context.Context)) float64 {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() { watch(ctx) })
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

// importProducts imports a large sheet while a buyer wins an order every few milliseconds.
func importProducts(b *rig.B) {
	shop, rows := b.Embedded(), rig.Size(b, 100_000, 10_000)
	buyers, name := shop.Buyers(20_000), rig.Number(float64(rows))+" rows imported"
	for round := range b.Rounds() {
		offer, claimed := shop.Offer(malltest.Offer{Quota: len(buyers)}), 0
		file := malltest.ProductSheet(fmt.Sprint("R", round, "-"), rows, 59)
		var claims rig.Result
		var slowest time.Duration
		took := during(func() {
			shop.Import(malltest.AdminKey, "products", "", file).Must(http.StatusOK).MustHave(malltest.JSON{"created": rows})
		}, func(ctx context.Context) {
			claims = shop.Probe(ctx, 3*time.Millisecond, func(c *rig.Conn) {
				began := time.Now()
				c.Must(http.StatusCreated, buyers[claimed].Token, "POST /api/v1/offers/"+offer.ID+"/claims", "")
				claimed, slowest = claimed+1, max(slowest, time.Since(began))
			})
		})
		shop.Import(malltest.AdminKey, "products", "?preview=true", file).MustHave(malltest.JSON{"unchanged": rows})
		b.Record(rig.Figure{Name: name, Value: took, Unit: " s", Target: rig.Target{Under: 30}})
		b.Record(claims.Latency(name+": a claim beside it", rig.Target{P99: 100 * time.Millisecond}))
		b.Record(rig.Figure{Name: name + ": the slowest claim", Value: slowest.Seconds() * 1000, Unit: " ms"})
	}
}

// exportOrders downloads a million orders once in each format, and watches the server's memory.
func exportOrders(b *rig.B) {
	shop := b.Embedded("--payments", "sandbox")
	count := storeOrders(b, shop).Count
	// The memory that the rush left behind would hide any growth.
	shop.Process.Signal(os.Interrupt)
	b.Check(shop.Process.Start())
	for _, format := range []sheet.Format{sheet.CSV, sheet.XLSX} {
		path, memory := filepath.Join(b.TempDir(), "orders"), []float64{shop.MemoryMB()}
		took := during(func() { download(b, shop.URL+"/api/v1/admin/orders/export?format="+string(format), path) }, func(ctx context.Context) {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				memory = append(memory, shop.MemoryMB())
			}
		})
		if rows := countRows(b, path, format); rows != count+1 {
			b.Fatalf("the %s file has %d rows, want a header and %d orders", format, rows, count)
		}
		name := fmt.Sprintf("%s orders exported as %s", rig.Number(float64(count)), format)
		b.Record(rig.Figure{Name: name, Value: took, Unit: " s"})
		b.Record(rig.Figure{Name: name + ": memory before", Value: memory[0], Unit: " MB"})
		b.Record(rig.Figure{Name: name + ": the most memory in its first half", Value: slices.Max(memory[:len(memory)/2]), Unit: " MB"})
		b.Record(rig.Figure{Name: name + ": the most memory in its second half", Value: slices.Max(memory[len(memory)/2:]), Unit: " MB"})
	}
}

func download(b *rig.B, url, path string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	b.Check(err)
	request.Header.Set("Authorization", "Bearer "+malltest.AdminKey)
	response, err := http.DefaultClient.Do(request)
	b.Check(err)
	defer response.Body.Close()
	file, err := os.Create(path)
	b.Check(err)
	defer file.Close()
	_, err = io.Copy(file, response.Body)
	b.Check(err)
}

func countRows(b *rig.B, path string, format sheet.Format) (rows int) {
	var content io.ReadCloser
	var err error
	end := []byte("\n")
	if format == sheet.CSV {
		content, err = os.Open(path)
	} else {
		book, failed := zip.OpenReader(path)
		b.Check(failed)
		defer book.Close()
		content, err = book.Open("xl/worksheets/sheet1.xml")
		end = []byte("</row>")
	}
	b.Check(err)
	defer content.Close()
	scanner := bufio.NewScanner(content)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if at := bytes.Index(data, end); at >= 0 {
			return at + len(end), end, nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		rows++
	}
	b.Check(scanner.Err())
	return rows
}
