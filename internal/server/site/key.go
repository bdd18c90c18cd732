package site

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"parascope/internal/auth"
)

// KeyParameter carries the key in the link that a server without accounts prints.
const KeyParameter = "key"

// SetCookie removes the cookie if its life is negative. The way out makes it Secure, and puts it under the sub-path.
func SetCookie(c *gin.Context, name, value, path string, life time.Duration) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

// RememberKey is for a browser that has just shown the key.
func RememberKey(c *gin.Context, key auth.LocalKey) {
	KeepPrivate(c)
	SetCookie(c, key.CookieName(), string(key), "/", auth.SessionLife)
}

// HoldsKey says whether a request has the key as its token or in a cookie.
func HoldsKey(c *gin.Context, key auth.LocalKey) bool {
	token, _ := bearerToken(c)
	cookie, _ := c.Cookie(key.CookieName())
	return key.Is(token) || key.Is(cookie)
}
