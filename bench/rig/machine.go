package rig

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"

	"flashmall/internal/testbed"
)

// describeMachine is the text above the table. It refuses a folder where a flush costs nothing.
func describeMachine(options Options) (string, error) {
	cpus, cpuErr := cpu.Info()
	memory, memoryErr := mem.VirtualMemory()
	folder, diskErr := disk.Usage(options.Dir)
	kernel, kernelErr := host.KernelVersion()
	build, buildErr := buildinfo.ReadFile(options.Binary)
	if err := errors.Join(cpuErr, memoryErr, diskErr, kernelErr, buildErr); err != nil {
		return "", err
	}
	if folder.Fstype == "tmpfs" || folder.Fstype == "ramfs" {
		return "", fmt.Errorf("%s is in memory; name a folder on a disk with --dir", options.Dir)
	}

	versions := []string{"flashmall " + build.Main.Version, build.GoVersion}
	for _, program := range []string{
		"nginx", "wrk", cmp.Or(os.Getenv("TESTBED_MYSQLD"), "mariadbd"), cmp.Or(os.Getenv("TESTBED_REDIS_SERVER"), "redis-server"),
	} {
		if path, err := testbed.Find(program); err == nil {
			versions = append(versions, filepath.Base(path)+" "+versionOf(path))
		}
	}
	// The three have one magic number.
	fileSystem := strings.Replace(folder.Fstype, "ext2/ext3", "ext2/3/4", 1)
	text := fmt.Sprintf("%d cores of %s, %.0f GiB of memory, %s %s, data on %s.\n%s.\nEach round's share is of nginx just before it: plain wrk, or the shop's requests if those were faster.\n",
		runtime.NumCPU(), cpus[0].ModelName, float64(memory.Total)/(1<<30), runtime.GOOS, kernel, fileSystem, strings.Join(versions, ", "))
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "FLASHMALL_") {
			text += name + " is set, so the shop's settings are not the defaults.\n"
		}
	}
	if options.Quick || options.Profile != "" {
		text += "With --quick or --profile, these figures are not for quoting.\n"
	}
	return text, nil
}

func versionOf(path string) string {
	flag := "--version"
	if filepath.Base(path) == "nginx" {
		flag = "-v"
	}
	output, _ := exec.Command(path, flag).CombinedOutput() // wrk prints its version, and then fails.
	return string(regexp.MustCompile(`\d+\.\d+\.\d+`).Find(output))
}
