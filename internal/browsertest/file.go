package browsertest

// ChooseFile gives a file input a file of text, as its dialog would.
func (b *Browser) ChooseFile(selector, name, content string) {
	b.T.Helper()
	b.Until(`((input, chosen) => input?.checkVisibility() && (chosen.items.add(new File([%[3]s], %[2]s)), input.files = chosen.files) &&
		input.dispatchEvent(new Event("change", {bubbles: true})))(document.querySelector(%[1]s), new DataTransfer())`, selector, name, content)
}
