package mail

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestCodes(t *testing.T) {
	var codes Codes
	now, claim := time.Now(), Claim{"ann", "a@b"}
	late := now.Add(codeLifetime + 1)
	issue := func() string {
		letter, _ := codes.Issue(claim, now)
		return strings.Fields(letter.Body)[3]
	}
	code := issue()
	equal(t, "another user", codes.Redeem(Claim{"bob", "a@b"}, code, now), false)
	equal(t, "late", codes.Redeem(claim, code, late), false)
	equal(t, "in time", codes.Redeem(claim, strings.ToLower(code), now), true)
	equal(t, "twice", codes.Redeem(claim, code, now), false)

	code = issue()
	for range maxGuesses {
		equal(t, "a guess", codes.Redeem(claim, "", now), false)
	}
	equal(t, "after the guesses", codes.Redeem(claim, code, now), false)

	for i := range maxCodes {
		codes.Issue(Claim{User: strconv.Itoa(i)}, now)
	}
	_, ok := codes.Issue(claim, now)
	equal(t, "with the table full", ok, false)
	_, ok = codes.Issue(claim, late)
	equal(t, "once it has expired", ok, true)
}

func TestOneUserCannotFillTheCodes(t *testing.T) {
	var codes Codes
	now := time.Now()
	for i := range maxCodes {
		_, ok := codes.Issue(Claim{"eve", strconv.Itoa(i)}, now)
		equal(t, "issued", ok, i < 16)
	}
	for _, claim := range []Claim{{"eve", "0"}, {"ann", "a@b"}} {
		_, ok := codes.Issue(claim, now)
		equal(t, "issued to "+claim.User, ok, true)
	}
}
