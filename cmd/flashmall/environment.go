package main

import (
	"strings"

	"github.com/alecthomas/kong"
)

// nameVariables gives each command's flag its environment variable. kong.DefaultEnvars would turn --s3-region into S_3_REGION.
func nameVariables(parser *kong.Kong) error {
	for _, command := range parser.Model.Leaves(false) {
		for _, flag := range command.Flags {
			flag.Envs = []string{"FLASHMALL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
			flag.Tag.Envs = flag.Envs
		}
	}
	return nil
}
