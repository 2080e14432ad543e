package server

func (s *Server) probeRoutes() []route { return nil }
