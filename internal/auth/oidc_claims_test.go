package auth

import "testing"

func TestWhichAddressesOfEntraAreVerified(t *testing.T) {
	issuer := func(tenant string) string { return "https://login.microsoftonline.com/" + tenant + "/v2.0" }
	const signIn, typed = "vic@example.org", "anything@example.com"
	for name, c := range map[string]struct {
		claims
		verified string
	}{
		"a member":          {claims{Issuer: issuer("t"), Tenant: "t"}, signIn},
		"a guest":           {claims{Issuer: issuer("t"), Tenant: "t", Home: "https://sts.windows.net/other/"}, ""},
		"a verified guest":  {claims{Issuer: issuer("t"), Tenant: "t", Home: "live.com", DomainVerified: true}, typed},
		"a consumer":        {claims{Issuer: issuer(personalAccounts), Tenant: personalAccounts}, ""},
		"another's tenants": {claims{Issuer: "https://login.example.org", Tenant: "t"}, ""},
	} {
		c.Username, c.Email = signIn, typed
		if got := c.identity(); got.EmailVerified != (c.verified != "") || got.EmailVerified && got.Email != c.verified {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
