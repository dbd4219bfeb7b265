// Package process holds only tests, which run the built flashmall binary as an operator does.
package process
