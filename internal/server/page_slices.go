package server

import (
	"github.com/gin-gonic/gin"

	"parascope/internal/metrics/explore"
)

func (s *Server) showSlices(c *gin.Context, frame runFrame) error {
	found, err := frame.Slices(c.Request.Context())
	if err != nil {
		return err
	}
	mistakes, err := frame.Mistakes(c.Request.Context())
	if err != nil {
		return err
	}
	return s.page(c, "slices", struct {
		runFrame
		Found    explore.Slices
		Mistaken []explore.Mistake
	}{frame, found, mistakes})
}
