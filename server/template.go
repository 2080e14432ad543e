package server

var errNoTemplates = apiError{code: 40047, text: "invalid request: no such template"}

func (s *Server) applyTemplate(*request, *draft) error { return errNoTemplates }
