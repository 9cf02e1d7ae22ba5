"""ARB_vertex_program's names for the attribute calls, which became GL's own."""

from softgl.gl import classic, vertex_arrays

glDisableVertexAttribArrayARB = vertex_arrays.glDisableVertexAttribArray
glEnableVertexAttribArrayARB = vertex_arrays.glEnableVertexAttribArray
glGetVertexAttribPointervARB = vertex_arrays.glGetVertexAttribPointerv
glGetVertexAttribdvARB = vertex_arrays.glGetVertexAttribdv
glGetVertexAttribfvARB = vertex_arrays.glGetVertexAttribfv
glGetVertexAttribivARB = vertex_arrays.glGetVertexAttribiv
glVertexAttrib1dARB = classic.glVertexAttrib1d
glVertexAttrib1dvARB = classic.glVertexAttrib1dv
glVertexAttrib1fARB = classic.glVertexAttrib1f
glVertexAttrib1fvARB = classic.glVertexAttrib1fv
glVertexAttrib1sARB = classic.glVertexAttrib1s
glVertexAttrib1svARB = classic.glVertexAttrib1sv
glVertexAttrib2dARB = classic.glVertexAttrib2d
glVertexAttrib2dvARB = classic.glVertexAttrib2dv
glVertexAttrib2fARB = classic.glVertexAttrib2f
glVertexAttrib2fvARB = classic.glVertexAttrib2fv
glVertexAttrib2sARB = classic.glVertexAttrib2s
glVertexAttrib2svARB = classic.glVertexAttrib2sv
glVertexAttrib3dARB = classic.glVertexAttrib3d
glVertexAttrib3dvARB = classic.glVertexAttrib3dv
glVertexAttrib3fARB = classic.glVertexAttrib3f
glVertexAttrib3fvARB = classic.glVertexAttrib3fv
glVertexAttrib3sARB = classic.glVertexAttrib3s
glVertexAttrib3svARB = classic.glVertexAttrib3sv
glVertexAttrib4NbvARB = classic.glVertexAttrib4Nbv
glVertexAttrib4NivARB = classic.glVertexAttrib4Niv
glVertexAttrib4NsvARB = classic.glVertexAttrib4Nsv
glVertexAttrib4NubARB = classic.glVertexAttrib4Nub
glVertexAttrib4NubvARB = classic.glVertexAttrib4Nubv
glVertexAttrib4NuivARB = classic.glVertexAttrib4Nuiv
glVertexAttrib4NusvARB = classic.glVertexAttrib4Nusv
glVertexAttrib4bvARB = classic.glVertexAttrib4bv
glVertexAttrib4dARB = classic.glVertexAttrib4d
glVertexAttrib4dvARB = classic.glVertexAttrib4dv
glVertexAttrib4fARB = classic.glVertexAttrib4f
glVertexAttrib4fvARB = classic.glVertexAttrib4fv
glVertexAttrib4ivARB = classic.glVertexAttrib4iv
glVertexAttrib4sARB = classic.glVertexAttrib4s
glVertexAttrib4svARB = classic.glVertexAttrib4sv
glVertexAttrib4ubvARB = classic.glVertexAttrib4ubv
glVertexAttrib4uivARB = classic.glVertexAttrib4uiv
glVertexAttrib4usvARB = classic.glVertexAttrib4usv
glVertexAttribPointerARB = vertex_arrays.glVertexAttribPointer
