// Command flashmall runs a flash-sale mall, and checks its books.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve    serveCommand    `cmd:"" help:"Run the shop."`
	Reindex  reindexCommand  `cmd:"" help:"Rebuild the search index, also beside a running shop, whose search keeps answering."`
	Audit    auditCommand    `cmd:"" help:"Check the books. Exits 0 when they balance, 1 when not, and 2 when it could not check."`
	Rehearse rehearseCommand `cmd:"" help:"Play a crowd against a running shop, on a hidden sale, and write a report."`

	VerifyDraw verifyDrawCommand `cmd:"" help:"Recompute a published draw. Exits 0 when it verifies, 1 when not, and 2 when it could not check."`

	Backup  backupCommand  `cmd:"" help:"Save an embedded shop with its secret and pictures, also beside a running server."`
	Restore restoreCommand `cmd:"" help:"Unpack a backup into an empty data folder."`
	Copy    copyCommand    `cmd:"" help:"Copy a stopped embedded shop into an empty MySQL database."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	command := kong.Parse(&commands{}, append(options(), kong.BindTo(ctx, (*context.Context)(nil)))...)
	command.FatalIfErrorf(command.Run())
}

func options() []kong.Option {
	return []kong.Option{
		kong.Name("flashmall"),
		kong.Description("A flash-sale mall. Every flag is also an environment variable: --admin-key is FLASHMALL_ADMIN_KEY."),
		kong.Vars{"version": version()},
		kong.PostBuild(nameVariables),
	}
}
