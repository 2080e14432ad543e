package e2e

import "testing"

func TestWebInboxInFirefox(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	f := startFirefox(t, newSandbox(t), nil)
	in.start()
	const texts = `[...document.querySelectorAll('.card .text')].map(e => e.textContent).join('|')`
	in.post("/alerts", "stored")
	f.open(in.baseURL + "/alerts")
	f.expect(texts, "stored")
	in.post("/alerts", "live")
	f.expect(texts, "live|stored")
	f.expect(`document.querySelector('.filter button').click()`, "")
	f.expect(storedTexts+`.then(texts => texts.sort())`, "live,stored")
}
