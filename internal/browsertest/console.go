package browsertest

import "flashmall/internal/malltest"

// StartConsole opens a desktop-sized browser, logged in to the console as a member of staff.
func StartConsole(c *malltest.Client, member malltest.Member, language string) *Browser {
	c.T.Helper()
	b := Start(c.T, c.URL, language)
	b.Resize(1280, 800)
	b.LogInToConsole(member)
	return b
}

// LogInToConsole logs in as a member of staff, and ends on their account's page.
func (b *Browser) LogInToConsole(member malltest.Member) {
	b.T.Helper()
	b.Open("/console/login?next=/console/account")
	b.Submit("#content form", "email", member.Email, "password", malltest.StaffPassword)
	b.See("#content dd", member.Email)
}

// Set gives a value to a control that cannot be typed into, such as a select or a date.
func (b *Browser) Set(selector, value string) {
	b.T.Helper()
	b.Until(`((e, value) => e?.checkVisibility() && (e.value = value, e.value === value) && e.dispatchEvent(new Event("change", {bubbles: true})))(
		document.querySelector(%s), %s)`, selector, value)
}

// Gone waits until nothing visible matches a selector.
func (b *Browser) Gone(selector string) {
	b.T.Helper()
	b.Until(`![...document.querySelectorAll(%s)].some((e) => e.checkVisibility())`, selector)
}
