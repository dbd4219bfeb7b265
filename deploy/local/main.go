// Command local runs a small cluster on loopback until it is interrupted: MariaDB, Redis and two nodes.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"flashmall/internal/testbed"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := filepath.Abs("cluster-data")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	binary, err := testbed.BuildShop(dir)
	if err != nil {
		return err
	}

	mysql, err := testbed.StartMySQL(dir)
	if err != nil {
		return err
	}
	defer mysql.Signal(syscall.SIGTERM)
	if err := mysql.Exec("CREATE DATABASE IF NOT EXISTS flashmall"); err != nil {
		return err
	}
	redis, err := testbed.StartRedis(dir, "appendonly yes")
	if err != nil {
		return err
	}
	defer redis.Signal(syscall.SIGTERM)

	database, adminKey := "mysql://root@"+mysql.Addr()+"/flashmall", rand.Text()+rand.Text()
	env := []string{"FLASHMALL_SECRET=" + rand.Text() + rand.Text(), "FLASHMALL_ADMIN_KEY=" + adminKey}
	for range 2 {
		node := testbed.NewShop(binary, dir, "--demo", "--database", database, "--redis", redis.URL())
		node.Env = env
		if err := node.Start(); err != nil {
			return err
		}
		defer node.Signal(syscall.SIGTERM)
		fmt.Printf("node       %s (pid %d)\n", node.URL(), node.PID())
	}
	fmt.Printf("database   %s (pid %d)\nredis      %s (pid %d)\n", database, mysql.PID(), redis.URL(), redis.PID())
	fmt.Printf("admin key  %s\nlogs       %s\n\nCtrl-C stops them all.\n", adminKey, dir)
	<-ctx.Done()
	return nil
}
