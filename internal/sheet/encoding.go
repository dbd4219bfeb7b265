package sheet

import (
	"bytes"
	"mime"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Charset is the encoding that a content type names, unless it is one that clients send whatever the file holds.
func Charset(contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType) // One that is malformed has none.
	// To the index, ASCII and ISO-8859-1 are Windows-1252.
	if named, err := htmlindex.Get(parameters["charset"]); err != nil || named == utf.UTF8 || named == charmap.Windows1252 {
		return ""
	}
	return parameters["charset"]
}

// decode turns a CSV file into text. Excel and WPS on a Chinese Windows save
// GBK with no mark, and almost any bytes pass for GBK, so it must also look like Chinese.
func decode(content []byte, named string, isHeader func(text string) bool) (string, error) {
	marked := bytes.HasPrefix(content, []byte("\xEF\xBB\xBF")) || bytes.HasPrefix(content, []byte("\xFF\xFE")) || bytes.HasPrefix(content, []byte("\xFE\xFF"))
	chosen := utf.UTF8
	switch {
	case marked:
	case named != "":
		var err error
		if chosen, err = htmlindex.Get(named); err != nil {
			return "", refuse(0, "encoding", named, "there is no encoding %.40q", named)
		}
	case !utf8.Valid(content):
		chosen = simplifiedchinese.GB18030
	case looksGarbled(content) && looksLikeGBK(content):
		return "", refuse(0, "encoding", "", "the file could be UTF-8 or GBK; save it as xlsx, or name its encoding")
	}
	text, _, err := transform.String(utf.BOMOverride(chosen.NewDecoder()), string(content))
	const advice = `save it as xlsx or as "CSV UTF-8", or name its encoding`
	if at := strings.IndexAny(text, "\x00\uFFFD"); at >= 0 || err != nil {
		return "", refuse(1+strings.Count(text[:max(at, 0)], "\n"), "encoding", "", "the file is not text in UTF-8, UTF-16 or GBK, or is garbled here; %s", advice)
	}
	if named == "" && chosen == simplifiedchinese.GB18030 && !looksLikeGBK(content) && !isHeader(text) {
		return "", refuse(0, "encoding", "", "the file's encoding is not UTF-8, and does not look like GBK; %s", advice)
	}
	return text, nil
}

// looksLikeGBK reports whether nearly all characters are in GB 2312, and half among its common ones.
func looksLikeGBK(content []byte) bool {
	var all, standard, common int
	for i := 0; i+1 < len(content); i++ {
		lead, trail := content[i], content[i+1]
		if lead < utf8.RuneSelf {
			continue
		}
		// GB 18030 spends four bytes on what GBK lacks, such as ¥, which tells nothing either way.
		if '0' <= trail && trail <= '9' {
			i += 3
			continue
		}
		i, all = i+1, all+1
		if trail >= 0xA1 && (0xA1 <= lead && lead <= 0xA3 || 0xB0 <= lead && lead <= 0xD7) {
			standard, common = standard+1, common+1
		} else if trail >= 0xA1 && 0xD8 <= lead && lead <= 0xF7 {
			standard++
		}
	}
	return 10*standard >= 9*all && 2*common >= all
}

// looksGarbled reports whether UTF-8 text has no Chinese, and letters that are not merely the accented
// ones of Latin words or the symbols of units. A few words of GBK, such as 茅台 and 鞋, are also valid UTF-8, and read so.
func looksGarbled(content []byte) bool {
	var before rune
	var foreign, accented, inWord bool
	for _, r := range string(content) {
		if utf8.RuneLen(r) > 2 {
			return false
		}
		foreign = foreign || r >= phonetics && r != 'μ' && r != '\u03a9'
		accented = accented || isAccented(r)
		inWord = inWord || isAccented(max(r, before)) && min(r, before) < utf8.RuneSelf && unicode.IsLetter(min(r, before))
		before = r
	}
	return foreign || accented && !inWord
}

// phonetics is where the letters of Latin alphabets end.
const phonetics = 0x250

func isAccented(r rune) bool { return 0xC0 <= r && r < phonetics && unicode.IsLetter(r) }
